package io.rma4j.internal.topology;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Which ranks of the world share a host. Hosts are numbered from 0 in the order of their first ranks. Immutable. */
public final class Hosts {
    private final int[] hostOfRank;
    private final int count;

    /** Puts ranks with the same number on one host. */
    public Hosts(int[] hostOfRank) {
        Map<Integer, Integer> numbers = new HashMap<>();
        this.hostOfRank = new int[hostOfRank.length];
        for (int rank = 0; rank < hostOfRank.length; rank++) {
            this.hostOfRank[rank] = numbers.computeIfAbsent(hostOfRank[rank], _ -> numbers.size());
        }
        this.count = numbers.size();
    }

    /** Puts ranks with the same name on one host. */
    public static Hosts named(List<String> names) {
        Map<String, Integer> numbers = new HashMap<>();
        return new Hosts(names.stream()
                .mapToInt(name -> numbers.computeIfAbsent(name, _ -> numbers.size()))
                .toArray());
    }

    public int ranks() {
        return hostOfRank.length;
    }

    public int count() {
        return count;
    }

    public int of(int rank) {
        return hostOfRank[rank];
    }

    /** Returns the number of ranks on a rank's host, itself included. */
    public int ranksBeside(int rank) {
        int beside = 0;
        for (int host : hostOfRank) {
            beside += host == hostOfRank[rank] ? 1 : 0;
        }
        return beside;
    }
}
