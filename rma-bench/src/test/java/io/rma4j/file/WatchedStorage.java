package io.rma4j.file;

import io.rma4j.internal.file.storage.ChannelStorage;
import io.rma4j.internal.file.storage.Storage;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.attribute.FileTime;

/** A real file whose reads and writes are shown to a test first, which may count, delay or fail them. */
record WatchedStorage(Storage file, Watcher watcher, boolean hasLocks) implements Storage {
    interface Watcher {
        void before(String access, long offset, long length) throws IOException;
    }

    static Opener opener(Watcher watcher) {
        return (path, options) -> new WatchedStorage(ChannelStorage.open(path, options), watcher, true);
    }

    static Opener withoutLocks(Watcher watcher) {
        return (path, options) -> new WatchedStorage(ChannelStorage.open(path, options), watcher, false);
    }

    @Override
    public long read(long offset, MemorySegment into) throws IOException {
        watcher.before("read", offset, into.byteSize());
        return file.read(offset, into);
    }

    @Override
    public void write(long offset, MemorySegment from) throws IOException {
        watcher.before("write", offset, from.byteSize());
        file.write(offset, from);
    }

    @Override
    public void locked(long offset, long length, Update update) throws IOException {
        file.locked(offset, length, update);
    }

    @Override
    public boolean canRewrite() {
        return hasLocks && file.canRewrite();
    }

    @Override
    public long size() throws IOException {
        return file.size();
    }

    @Override
    public void truncate(long size) throws IOException {
        file.truncate(size);
    }

    @Override
    public void force() throws IOException {
        file.force();
    }

    @Override
    public void refresh() throws IOException {
        file.refresh();
    }

    @Override
    public void setModified(FileTime time) throws IOException {
        file.setModified(time);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
