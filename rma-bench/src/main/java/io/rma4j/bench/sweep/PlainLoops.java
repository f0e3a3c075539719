package io.rma4j.bench.sweep;

import io.rma4j.Op;

/** What a program would write to combine or scatter its own arrays. MIN stands for MAX, and SUM for the other operations. */
final class PlainLoops {
    private PlainLoops() {}

    static Op standIn(Op op) {
        return op == Op.PRODUCT ? op : op == Op.MIN || op == Op.MAX ? Op.MIN : Op.SUM;
    }

    /** Returns a loop over the first elements of two arrays of one kind. */
    static Runnable combining(Op op, Object into, Object values, int n) {
        return switch (into) {
            case long[] x -> () -> combine(op, x, (long[]) values, n);
            case int[] x -> () -> combine(op, x, (int[]) values, n);
            case double[] x -> () -> combine(op, x, (double[]) values, n);
            case float[] x -> () -> combine(op, x, (float[]) values, n);
            case short[] x -> () -> combine(op, x, (short[]) values, n);
            case char[] x -> () -> combine(op, x, (char[]) values, n);
            case byte[] x -> () -> combine(op, x, (byte[]) values, n);
            default -> throw new IllegalArgumentException("not an array of numbers: " + into);
        };
    }

    /** Copies consecutive words to blocks of an array, or adds them there. */
    static void scatter(long[] packed, long[] spread, int[] offsets, int[] lengths, boolean add) {
        for (int block = 0, at = 0; block < offsets.length; at += lengths[block++]) {
            if (add || lengths[block] < 8) {
                for (int i = 0; i < lengths[block]; i++) {
                    spread[offsets[block] + i] = packed[at + i] + (add ? spread[offsets[block] + i] : 0);
                }
            } else {
                System.arraycopy(packed, at, spread, offsets[block], lengths[block]);
            }
        }
    }

    private static void combine(Op op, long[] x, long[] y, int n) {
        if (op == Op.SUM) {
            for (int i = 0; i < n; i++) {
                x[i] += y[i];
            }
        } else if (op == Op.PRODUCT) {
            for (int i = 0; i < n; i++) {
                x[i] *= y[i];
            }
        } else {
            for (int i = 0; i < n; i++) {
                x[i] = Math.min(x[i], y[i]);
            }
        }
    }

    private static void combine(Op op, int[] x, int[] y, int n) {
        if (op == Op.SUM) {
            for (int i = 0; i < n; i++) {
                x[i] += y[i];
            }
        } else if (op == Op.PRODUCT) {
            for (int i = 0; i < n; i++) {
                x[i] *= y[i];
            }
        } else {
            for (int i = 0; i < n; i++) {
                x[i] = Math.min(x[i], y[i]);
            }
        }
    }

    private static void combine(Op op, double[] x, double[] y, int n) {
        if (op == Op.SUM) {
            for (int i = 0; i < n; i++) {
                x[i] += y[i];
            }
        } else if (op == Op.PRODUCT) {
            for (int i = 0; i < n; i++) {
                x[i] *= y[i];
            }
        } else {
            for (int i = 0; i < n; i++) {
                x[i] = Math.min(x[i], y[i]);
            }
        }
    }

    private static void combine(Op op, float[] x, float[] y, int n) {
        if (op == Op.SUM) {
            for (int i = 0; i < n; i++) {
                x[i] += y[i];
            }
        } else if (op == Op.PRODUCT) {
            for (int i = 0; i < n; i++) {
                x[i] *= y[i];
            }
        } else {
            for (int i = 0; i < n; i++) {
                x[i] = Math.min(x[i], y[i]);
            }
        }
    }

    private static void combine(Op op, short[] x, short[] y, int n) {
        if (op == Op.SUM) {
            for (int i = 0; i < n; i++) {
                x[i] += y[i];
            }
        } else if (op == Op.PRODUCT) {
            for (int i = 0; i < n; i++) {
                x[i] *= y[i];
            }
        } else {
            for (int i = 0; i < n; i++) {
                x[i] = (short) Math.min(x[i], y[i]);
            }
        }
    }

    private static void combine(Op op, char[] x, char[] y, int n) {
        if (op == Op.SUM) {
            for (int i = 0; i < n; i++) {
                x[i] += y[i];
            }
        } else if (op == Op.PRODUCT) {
            for (int i = 0; i < n; i++) {
                x[i] *= y[i];
            }
        } else {
            for (int i = 0; i < n; i++) {
                x[i] = (char) Math.min(x[i], y[i]);
            }
        }
    }

    private static void combine(Op op, byte[] x, byte[] y, int n) {
        if (op == Op.SUM) {
            for (int i = 0; i < n; i++) {
                x[i] += y[i];
            }
        } else if (op == Op.PRODUCT) {
            for (int i = 0; i < n; i++) {
                x[i] *= y[i];
            }
        } else {
            for (int i = 0; i < n; i++) {
                x[i] = (byte) Math.min(x[i], y[i]);
            }
        }
    }
}
