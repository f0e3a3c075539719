package io.rma4j.bench.workload;

/**
 * The computing phases of LAMMPS, with the figures that the Scalable Workload Models fitted to them: cycles per
 * instruction, then for each step a slope and an intercept, which give instructions from a rank's share of the work.
 */
enum Phase {
    // spotless:off
    START(Work.BOX, 0.843141163755, 8.51937488057, 1544.46231029),
    CHECK(Work.BOX, 0.951841661097, 89.6202085326, 195042.694781),
    EXCHANGE(
            Work.BOX,
            1.58963777201,
            11.5746361748,
            438096.47233,
            1.3778877165,
            4800.95420873,
            1.34223584427,
            8838.30958016),
    BORDER(
            Work.GHOSTS,
            1.75604132297,
            1.8243979135,
            32382.7816726,
            2.03810250649,
            51218.9714454,
            3.06679631198,
            83557.2150064,
            3.0870981696,
            99920.5231836,
            3.58608401984,
            248049.508775,
            2.7521157202,
            357653.369027),
    END(
            Work.BOX,
            0.784053776222,
            1.21665755465,
            139153.690154,
            6595.30712353,
            11183101.9944,
            29.6655250587,
            44150.0262654,
            58.3229990241,
            91071.0968296,
            1.69059035676,
            2057.50606924),
    FORWARD(
            Work.GHOSTS,
            0.924608655408,
            43.2730897193,
            96380.315439,
            0.0,
            313.368687371,
            9.23745386168e-09,
            313.346132312,
            2.35234627328e-08,
            313.327974814,
            2.00592476871e-08,
            313.346666244,
            1.33019109126e-07,
            313.3420572),
    REVERSE(
            Work.GHOSTS,
            1.91339519762,
            0.0,
            566.574947244,
            0.31849027582,
            81855.4482201,
            0.316224042474,
            82072.2144336,
            0.513934022608,
            18124.8399648,
            0.501449013036,
            22463.1938402,
            0.298131697301,
            12639.7445334),
    FIX(
            Work.GHOSTS,
            1.96053897728,
            6.31029520441,
            25475.6674291,
            0.519042043438,
            22357.989938,
            0.699422916624,
            30827.99377,
            0.862615710189,
            38715.8802264,
            0.708782029108,
            89865.0435751,
            0.552896821411,
            140845.450888),
    PRE(
            Work.MESH,
            0.897392796161,
            43360.7612799,
            -8151826.36712,
            0.780443563075,
            12652.2538632,
            0.999500801383,
            10478.6380748,
            1.23253340415,
            5362.54935036,
            1.11044737418,
            4946.43943567,
            0.813347233046,
            2809.82745824),
    FFT(
            Work.MESH,
            0.700575655531,
            12.7660165971,
            2755.32405875,
            49.5132610315,
            -14031.7206559,
            36.7957959,
            -268.944769389,
            48.6517835605,
            -34509.6094468,
            102.611869648,
            -15768.811004,
            36.7771213175,
            468.975498509,
            48.6352484315,
            -34540.223738,
            71.1465535394,
            -23736.2087919,
            36.7760281598,
            -119.26574367,
            48.624983362,
            -34526.5937504,
            71.1461101858,
            -23716.4687588,
            36.7661712493,
            130.351010748,
            48.6196591605,
            -34514.7315393),
    POST(
            Work.MESH,
            1.72457235374,
            15.7888010275,
            390.234582372,
            1.98489719387,
            6358.92071557,
            2.63496119567,
            11170.1400931,
            3.00664450319,
            12661.0465342,
            2.41731560611,
            24102.3020575,
            1.9085386988,
            30456.6591775),
    ENERGY(Work.MESH, 0.475585305054, 5476.95439615, -1073884.00556),
    FINAL(Work.BOX, 1.56863134534, 43.3348975221, 141841.44285);
    // spotless:on

    /** What a phase's cost grows with. */
    enum Work {
        /** The volume of a rank's part of the box. */
        BOX,
        /** The same, with the instruction count cut to a whole number. */
        GHOSTS,
        /** The mesh points per rank. */
        MESH
    }

    private final Work work;
    private final double cyclesPerInstruction;

    @SuppressWarnings("ImmutableEnumChecker") // Never written, and never handed out.
    private final double[] fit;

    Phase(Work work, double cyclesPerInstruction, double... fit) {
        this.work = work;
        this.cyclesPerInstruction = cyclesPerInstruction;
        this.fit = fit;
    }

    int steps() {
        return fit.length / 2;
    }

    /** Returns a step's cycles before any scaling. A fit can make them negative on a small share. */
    double cycles(int step, double volume, double meshPoints) {
        double instructions = fit[2 * step] * (work == Work.MESH ? meshPoints : volume) + fit[2 * step + 1];
        return (work == Work.GHOSTS ? (double) (long) instructions : instructions) * cyclesPerInstruction;
    }
}
