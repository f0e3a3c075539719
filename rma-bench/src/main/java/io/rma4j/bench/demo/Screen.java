package io.rma4j.bench.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintStream;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Shows the demo's progress: as a moving picture on a terminal, and as plain lines elsewhere. */
final class Screen {
    private static final int WIDTH = 72;
    private static final int LINES = 18;
    private static final int BAR = 40;
    private static final long FRAME_NANOS = 35_000_000;
    private static final String SHADES = " .:-=+*#%@";
    /** Colours of the 256-colour palette, from cold to hot. */
    private static final List<Integer> COLOURS =
            List.of(16, 17, 18, 54, 55, 91, 127, 126, 162, 161, 197, 203, 202, 208, 214, 220, 226, 227, 229, 231);

    private static final String ESCAPE = "\033[";

    private final PrintStream out;
    private final Plate plate;
    private final boolean terminal;
    private boolean drawn;
    private long lastFrame = System.nanoTime();

    Screen(PrintStream out, Plate plate, boolean terminal) {
        this.out = out;
        this.plate = plate;
        this.terminal = terminal;
    }

    /** Returns how many times to show progress. */
    int frames() {
        return terminal ? 120 : 5;
    }

    void show(int step, int steps, Supplier<double[]> field) throws InterruptedException {
        String progress = String.format(Locale.ROOT, "%3d%%  step %,d of %,d", 100L * step / steps, step, steps);
        if (terminal) {
            int done = (int) ((long) BAR * step / steps);
            String bar = ESCAPE + "38;5;208m" + "━".repeat(done) + ESCAPE + "38;5;238m" + "━".repeat(BAR - done);
            drawFrame(colourPicture(field.get()) + bar + ESCAPE + "0m " + progress + "\n");
        } else {
            out.println(progress);
            if (step == steps) {
                out.print(plainPicture(field.get()));
            }
        }
    }

    private void drawFrame(String frame) throws InterruptedException {
        // A fast machine would otherwise be done before the eye could follow.
        TimeUnit.NANOSECONDS.sleep(lastFrame + FRAME_NANOS - System.nanoTime());
        lastFrame = System.nanoTime();
        out.writeBytes(((drawn ? ESCAPE + (LINES + 1) + "A" : "") + frame).getBytes(UTF_8));
        out.flush();
        drawn = true;
    }

    /** A character shows two pixels: its upper half in the foreground colour, and its lower half in the background. */
    private String colourPicture(double[] field) {
        var picture = new StringBuilder();
        for (int line = 0; line < LINES; line++) {
            for (int x = 0; x < WIDTH; x++) {
                int upper = COLOURS.get(level(field, (line + 0.25) / LINES, x, COLOURS.size()));
                int lower = COLOURS.get(level(field, (line + 0.75) / LINES, x, COLOURS.size()));
                picture.append(ESCAPE + "38;5;" + upper + ";48;5;" + lower + "m▀");
            }
            picture.append(ESCAPE + "0m\n");
        }
        return picture.toString();
    }

    private String plainPicture(double[] field) {
        String border = "+" + "-".repeat(WIDTH) + "+\n";
        var picture = new StringBuilder(border);
        for (int line = 0; line < LINES; line++) {
            picture.append('|');
            for (int x = 0; x < WIDTH; x++) {
                picture.append(SHADES.charAt(level(field, (line + 0.5) / LINES, x, SHADES.length())));
            }
            picture.append("|\n");
        }
        return picture.append(border).toString();
    }

    private int level(double[] field, double down, int x, int levels) {
        int row = (int) (down * plate.rows());
        int column = (int) ((x + 0.5) / WIDTH * plate.columns());
        double warmth = (field[row * plate.columns() + column] - Plate.AMBIENT) / (Plate.HEATER - Plate.AMBIENT);
        // The power spreads the levels over the faint trails, where most of the plate is.
        return Math.clamp((int) (levels * Math.pow(Math.max(0, warmth), 0.7)), 0, levels - 1);
    }
}
