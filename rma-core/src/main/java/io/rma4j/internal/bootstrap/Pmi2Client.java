package io.rma4j.internal.bootstrap;

import io.rma4j.internal.config.Setting;
import java.io.IOException;
import java.time.Duration;

/** Speaks PMI-2, to Hydra or to Slurm. */
final class Pmi2Client implements KeyValueStore {
    private final PmiConnection connection;
    private final int rank;
    private final int size;
    private final String job;

    Pmi2Client(PmiConnection connection, String jobHint, int rankHint) throws IOException {
        this.connection = connection;
        connection.writeLine("cmd=init pmi_version=2 pmi_subversion=0");
        connection.readLine().expect("response_to_init");
        PmiMessage place = call("fullinit", "pmijobid=" + jobHint + ";pmirank=" + rankHint + ";threaded=FALSE;");
        size = place.number("size", 1, Setting.MAX_RANKS);
        rank = place.number("rank", 0, size - 1);
        job = call("job-getid", "").text("jobid");
    }

    static KeyValueStore open(Environment environment, Duration timeout) throws IOException {
        int rank = environment.number(environment.has("PMI_FD") ? "PMI_RANK" : "PMI_ID");
        PmiConnection connection = PmiConnection.toLauncher(environment, timeout);
        try {
            return new Pmi2Client(connection, environment.text("PMI_JOBID", "0"), rank);
        } catch (IOException e) {
            connection.close();
            throw Pmi1Client.cannotJoin(e);
        }
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public int size() {
        return size;
    }

    /** PMI-2 has no way to ask. */
    @Override
    public int valueLimit() {
        return Pmi1Client.SAFE_VALUE;
    }

    @Override
    public void put(String key, String value) throws IOException {
        call("kvs-put", "key=" + key + ";value=" + value + ";");
    }

    @Override
    public void fence() throws IOException {
        call("kvs-fence", "");
    }

    @Override
    public String get(int owner, String key) throws IOException {
        return call("kvs-get", "jobid=" + job + ";srcid=-1;key=" + key + ";").text("value");
    }

    @Override
    public void abort(int status, String reason) throws IOException {
        String shown = reason.substring(0, Math.min(reason.length(), 200)).replaceAll("[^\\w .,:-]", "_");
        connection.writeFrame("cmd=abort;isworld=TRUE;exitcode=" + status + ";msg=abort: " + shown + ";");
    }

    @Override
    public void finish() throws IOException {
        call("finalize", "");
    }

    @Override
    public void release() {
        connection.close();
    }

    private PmiMessage call(String command, String fields) throws IOException {
        PmiMessage reply;
        try {
            connection.writeFrame("cmd=" + command + ";" + fields);
            reply = connection.readFrame();
        } catch (IOException e) {
            throw new IOException("lost the launcher: " + e.getMessage(), e);
        }
        return reply.expect(command + "-response");
    }
}
