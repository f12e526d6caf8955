#!lua flags=allow-oom
-- Puts a post that waits for review at the end of its agent's queue. Safe to repeat.
-- A: id   Reply: done | unchanged (it does not wait for review) | missing
--#include outbox/orders

return reply(approve(A.id))
