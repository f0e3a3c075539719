/**
 * Mailboxes: messages packed into batches, credit for each pair of ranks, and the counting that ends a drain. The
 * engine only moves whole batches; the user's handler runs on the caller's thread, without the progress lock. This
 * package may use the collectives and the engine.
 */
@NullMarked
package io.rma4j.internal.mailbox;

import org.jspecify.annotations.NullMarked;
