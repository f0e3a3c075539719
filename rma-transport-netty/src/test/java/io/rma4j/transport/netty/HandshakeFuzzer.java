package io.rma4j.transport.netty;

import java.io.IOException;

/** Changes the bytes of a real handshake on their way. It must finish at both ends exactly if none was changed. */
public final class HandshakeFuzzer {
    private HandshakeFuzzer() {}

    /** The first byte picks the caller and the size of reads; the rest are laid over the messages by exclusive or. */
    public static void fuzzerTestOneInput(byte[] input) {
        if (input.length == 0) {
            return;
        }
        int rank = input[0] & 1;
        int piece = 1 + (input[0] >> 1 & 63);
        HandshakeEnd[] ends = {new HandshakeEnd(rank, 1, 1, piece), new HandshakeEnd(1 - rank, 1, 2, piece)};
        boolean changed = false;
        try {
            byte[] message = ends[0].call(1 - rank);
            for (int turn = 1, at = 1; message.length > 0; turn ^= 1) {
                for (int i = 0; i < message.length && at < input.length; i++, at++) {
                    message[i] ^= input[at];
                    changed |= input[at] != 0;
                }
                message = ends[turn].hear(message);
            }
        } catch (IOException _) {
            // A refusal: the check below says whether it was due.
        }
        if ((ends[0].isDone() && ends[1].isDone()) == changed) {
            throw new AssertionError(changed ? "a changed handshake passed" : "a true handshake failed");
        }
    }
}
