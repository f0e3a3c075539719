package io.rma4j.internal.collective;

import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.topology.Group;
import java.lang.foreign.MemorySegment;

/** The schedules that move data unchanged, among a team: a group of the communicator's ranks. */
final class Movement {
    private static final MemorySegment NOTHING = Buffer.NONE.memory();

    private final StepExecutor executor;

    Movement(StepExecutor executor) {
        this.executor = executor;
    }

    /** Returns the team's rank that is {@code distance} after this one, cyclically. */
    static int after(Group team, int distance) {
        return Math.floorMod(team.rank() + distance, team.size());
    }

    /** Dissemination. */
    void barrier(Group team) {
        for (int distance = 1; distance < team.size(); distance *= 2) {
            executor.send(team.member(after(team, distance)), NOTHING)
                    .receive(team.member(after(team, -distance)), NOTHING)
                    .exchange();
        }
    }

    /** A binomial tree. */
    void broadcast(Group team, int root, MemorySegment data) {
        int place = Math.floorMod(team.rank() - root, team.size());
        int reach = place == 0 ? 2 * Integer.highestOneBit(team.size()) : Integer.lowestOneBit(place);
        if (place != 0) {
            executor.receive(team.member(after(team, -reach)), data).exchange();
        }
        for (int distance = reach / 2; distance > 0; distance /= 2) {
            if (place + distance < team.size()) {
                executor.send(team.member(after(team, distance)), data).exchange();
            }
        }
    }

    void gatherAtRoot(Group team, MemorySegment mine, MemorySegment all, Parts parts) {
        parts.slice(all, team.rank()).copyFrom(mine);
        for (int distance = 1; distance < team.size(); distance++) {
            int other = after(team, distance);
            executor.receive(team.member(other), parts.slice(all, other)).exchange();
        }
    }

    void scatterFromRoot(Group team, MemorySegment all, Parts parts, MemorySegment mine) {
        for (int distance = 1; distance < team.size(); distance++) {
            int other = after(team, distance);
            executor.send(team.member(other), parts.slice(all, other)).exchange();
        }
        mine.copyFrom(parts.slice(all, team.rank()));
    }

    /**
     * Bruck's doubling, in place: each rank starts with its own part, and passes the run of parts that it holds to a rank
     * ever further back. A run that wraps round the buffer's end goes as two messages.
     */
    void allGather(Group team, MemorySegment all, Parts parts) {
        int size = team.size();
        int mine = team.rank();
        for (int distance = 1; distance < size; distance *= 2) {
            int count = Math.min(distance, size - distance);
            int theirs = after(team, distance);
            int to = team.member(after(team, -distance));
            int from = team.member(theirs);
            executor.send(to, parts.slice(all, mine, Math.min(size, mine + count)))
                    .receive(from, parts.slice(all, theirs, Math.min(size, theirs + count)))
                    .exchange();
            if (mine + count > size) {
                executor.send(to, parts.slice(all, 0, mine + count - size));
            }
            if (theirs + count > size) {
                executor.receive(from, parts.slice(all, 0, theirs + count - size));
            }
            executor.exchange();
        }
    }

    /** Pairwise exchanges. */
    void allToAll(Group team, MemorySegment source, Parts sent, MemorySegment result, Parts received) {
        received.slice(result, team.rank()).copyFrom(sent.slice(source, team.rank()));
        for (int distance = 1; distance < team.size(); distance++) {
            int to = after(team, distance);
            int from = after(team, -distance);
            executor.send(team.member(to), sent.slice(source, to))
                    .receive(team.member(from), received.slice(result, from))
                    .exchange();
        }
    }
}
