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
            this.hostOfRank[rank] = number(numbers, hostOfRank[rank]);
        }
        this.count = numbers.size();
    }

    /** Puts ranks with the same name on one host. */
    public static Hosts named(List<String> names) {
        Map<String, Integer> numbers = new HashMap<>();
        int[] hostOfRank = new int[names.size()];
        for (int rank = 0; rank < hostOfRank.length; rank++) {
            hostOfRank[rank] = number(numbers, names.get(rank));
        }
        return new Hosts(hostOfRank);
    }

    /** Returns a host's number, which is the next one if the host is new. */
    private static <T> int number(Map<T, Integer> numbers, T host) {
        Integer known = numbers.putIfAbsent(host, numbers.size());
        return known == null ? numbers.size() - 1 : known;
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
