package io.rma4j.internal.mailbox;

import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;

/**
 * Finds the end of a drain by Mattern's rule of four counters. In each round, the ranks' counts of sent and handled
 * messages are summed up a binary tree, and rank 0's answer comes down it: 2 (P - 1) records in all.
 *
 * <p>The drain is over when one round finds as many messages sent as the round before found handled. Counts only grow,
 * so between those two rounds every message had been handled. A rank joins a round only inside {@code drain}, where
 * only handlers send, so no message can follow. Everything needs the progress lock.
 */
final class TerminationDetector {
    private final Context context;
    private final int[] children;

    private long round;
    private long drains;
    private boolean joined;

    /** A bit for each child whose counts for this round have come. */
    private int reported;

    private long sent;
    private long handled;

    /** At rank 0, the sum of handled messages in the round before, which may belong to the drain before. */
    private long handledBefore;

    TerminationDetector(Context context) {
        this.context = context;
        this.children = context.group().children();
    }

    /** Returns how many drains are known to be over. */
    long drains() {
        return drains;
    }

    long round() {
        return round;
    }

    /** Returns whether this rank has given its counts, and waits for the round's answer. */
    boolean hasJoined() {
        return joined;
    }

    /** Returns the neighbour in the tree for which the round waits, once this rank has joined it. */
    int awaitedRank() {
        int missing = Integer.numberOfTrailingZeros(~reported);
        return missing < children.length ? children[missing] : context.group().parent();
    }

    /** Gives this rank's counts. It must have no part-filled batch, since those are not counted as sent. */
    void join(long sentHere, long handledHere) {
        joined = true;
        add(sentHere, handledHere);
    }

    /** Words: the round, and the sums of sent and of handled messages in the sender's subtree. */
    void onCounts(Message message) {
        int child = children.length == 0 ? -1 : message.source() - children[0];
        Message.require(
                child >= 0 && child < children.length && (reported & 1 << child) == 0 && message.word(0) == round,
                "a mailbox's counts are out of place");
        Message.require(message.word(1) >= 0 && message.word(2) >= 0, "a mailbox's count is negative");
        reported |= 1 << child;
        add(message.word(1), message.word(2));
    }

    /** Words: the round, and 1 if it ended the drain or else 0. */
    void onAnswer(Message message) {
        Message.require(
                isSubtreeCounted()
                        && message.source() == context.group().parent()
                        && message.word(0) == round
                        && message.word(1) >>> 1 == 0,
                "the answer to a mailbox's counts is out of place");
        answer(message.word(1));
    }

    private boolean isSubtreeCounted() {
        return joined && Integer.bitCount(reported) == children.length;
    }

    private void add(long moreSent, long moreHandled) {
        sent += moreSent;
        handled += moreHandled;
        if (!isSubtreeCounted()) {
            return;
        }
        if (context.rank() > 0) {
            context.reply(context.group().parent(), MessageType.MAIL_COUNTS, round, sent, handled);
        } else {
            boolean over = sent == handledBefore;
            handledBefore = handled;
            answer(over ? 1 : 0);
        }
    }

    private void answer(long over) {
        for (int child : children) {
            context.reply(child, MessageType.MAIL_ANSWER, round, over, 0);
        }
        round++;
        drains += over;
        joined = false;
        reported = 0;
        sent = 0;
        handled = 0;
    }
}
