package io.rma4j.internal.collective;

import io.rma4j.internal.topology.Group;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The schedules that move data unchanged, among a team: a group of the communicator's ranks. */
final class Movement {
    private static final long SMALL = 1024;

    private Movement() {}

    /** Returns the team's rank that is {@code distance} after this one, cyclically. */
    static int after(Group team, int distance) {
        return Math.floorMod(team.rank() + distance, team.size());
    }

    /** Dissemination. */
    static void barrier(Steps steps, Group team) {
        for (int distance = 1; distance < team.size(); distance *= 2) {
            steps.send(team.member(after(team, distance)), Steps.NOTHING);
            steps.receive(team.member(after(team, -distance)), Steps.NOTHING);
        }
    }

    /** A binomial tree. */
    static void broadcast(Steps steps, Group team, int root, MemorySegment data) {
        int place = Math.floorMod(team.rank() - root, team.size());
        int reach = place == 0 ? 2 * Integer.highestOneBit(team.size()) : Integer.lowestOneBit(place);
        if (place != 0) {
            steps.receive(team.member(after(team, -reach)), data);
        }
        for (int distance = reach / 2; distance > 0; distance /= 2) {
            if (place + distance < team.size()) {
                steps.send(team.member(after(team, distance)), data);
            }
        }
    }

    static void gather(Steps steps, Group team, int root, MemorySegment mine, MemorySegment all, Parts parts) {
        if (team.rank() != root) {
            steps.send(team.member(root), mine);
            return;
        }
        steps.copy(mine, parts.slice(all, root));
        for (int distance = 1; distance < team.size(); distance++) {
            steps.receive(team.member(after(team, distance)), parts.slice(all, after(team, distance)));
        }
    }

    static void scatterFromRoot(Steps steps, Group team, MemorySegment all, Parts parts, MemorySegment mine) {
        for (int distance = 1; distance < team.size(); distance++) {
            steps.send(team.member(after(team, distance)), parts.slice(all, after(team, distance)));
        }
        steps.copy(parts.slice(all, team.rank()), mine);
    }

    /**
     * Bruck's doubling, in place: each rank starts with its own part, and passes the run of parts that it holds to a rank
     * ever further back. A run that wraps round the buffer's end goes as two messages.
     */
    static void allGather(Steps steps, Group team, MemorySegment all, Parts parts) {
        int size = team.size();
        int mine = team.rank();
        for (int distance = 1; distance < size; distance *= 2) {
            int count = Math.min(distance, size - distance);
            int theirs = after(team, distance);
            int to = team.member(after(team, -distance));
            int from = team.member(theirs);
            steps.send(to, parts.slice(all, mine, Math.min(size, mine + count)));
            steps.receive(from, parts.slice(all, theirs, Math.min(size, theirs + count)));
            if (mine + count > size) {
                steps.send(to, parts.slice(all, 0, mine + count - size));
            }
            if (theirs + count > size) {
                steps.receive(from, parts.slice(all, 0, theirs + count - size));
            }
        }
    }

    /**
     * Pairwise exchanges with every other rank, into {@code received}, or else into what the allocator gives. Small parts
     * all leave first, so that their latencies overlap. They never wait for a receive, as the credit covers them.
     */
    static void allToAll(
            Steps steps,
            Group team,
            MemorySegment[] sent,
            MemorySegment @Nullable [] received,
            Steps.@Nullable Allocator allocator) {
        for (int distance = 1; distance < team.size(); distance++) {
            int to = after(team, distance);
            if (sent[to].byteSize() <= SMALL) {
                steps.send(team.member(to), sent[to]);
            }
        }
        for (int distance = 1; distance < team.size(); distance++) {
            int to = after(team, distance);
            int from = after(team, -distance);
            if (sent[to].byteSize() > SMALL) {
                steps.send(team.member(to), sent[to]);
            }
            steps.receive(team.member(from), received == null ? Steps.NOTHING : received[from], allocator);
        }
    }
}
