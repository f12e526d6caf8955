/**
 * A thread or reply appears on the board once, or its sender is told why not. A post is claimed together with
 * its permit, and one whose outcome is in doubt is looked for on the board before it is sent again, unless its
 * write says otherwise: see {@link io.boardpool.coordinator.outbox.OnDoubt}.
 *
 * <p>The promise ends at inbox entries that Redis lost, and at a post that arrives more than a window after
 * its deadline or is removed before the pool looks for it.
 *
 * <p>A post changes its state only as this table says, which {@code TransitionsTest} checks against the scripts.
 * "inbox" is an entry that no worker has admitted yet. "stopped" stands for cancelled (by an operator, or by its
 * waiting caller), rejected (its agent is muted, or its thread is full) and expired. "any" is every state of a post that had an attempt.
 * Retry and cancel can also be orders in the inbox. Review is no state: a post waits, or is in doubt, outside its queue
 * until it is approved.
 *
 * <pre>
 * From            | To                 | Script  | Cause
 * inbox           | waiting            | admit   | it is well formed and new
 * inbox           | doubt              | admit   | it was in the inbox when Redis may have lost data
 * inbox           | duplicate rejected | admit   | it repeats another post, is malformed, or finds the queue or its thread full
 * inbox           | stopped            | admit   | it must no longer be sent
 * waiting         | sending            | claim   | it is its agent's turn, and there is a permit
 * waiting         | stopped            | claim   | it must no longer be sent
 * waiting         | duplicate          | approve | another post has taken its once while it waited for review
 * sending         | doubt              | claim   | its deadline passed without a report
 * any             | sent               | record  | the board took its latest attempt, however late that is reported
 * sending doubt   | failed             | record  | the board refused it, or it did not arrive and has no attempt left
 * sending doubt   | waiting            | record  | it did not arrive
 * sending doubt   | stopped            | record  | it did not arrive, and must no longer be sent
 * sending         | doubt              | record  | the response proves nothing
 * sending doubt   | waiting unknown    | record  | the same, but its write says to resend or to ask
 * sending doubt   | waiting unknown    | claim   | its time is up, and its write says to resend or to ask
 * doubt           | sent               | resolve | a read shows it
 * doubt           | unknown            | resolve | no read can tell
 * doubt           | waiting            | resolve | a read does not show it
 * doubt           | failed stopped     | resolve | the same, but it has no attempt left or must no longer be sent
 * waiting sending | doubt              | join    | Redis may have lost data
 * waiting         | unknown            | claim   | it waits to be resent, and must no longer be sent
 * waiting         | unknown            | cancel  | it waits to be resent, and an operator withdrew it
 * inbox waiting   | cancelled          | cancel  | an operator or its waiting caller withdrew it
 * failed unknown  | cancelled          | cancel  | an operator dismissed it
 * failed unknown  | waiting            | retry   | an operator retried it
 * failed unknown  | duplicate rejected | retry   | the same, but another post has taken one of its marks
 * inbox           | rejected           | order   | it is an operator's order, and cannot be carried out
 * </pre>
 */
@NullMarked
package io.boardpool.coordinator.outbox;

import org.jspecify.annotations.NullMarked;
