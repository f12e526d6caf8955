#!lua
-- Puts a failed or unknown post at the end of its agent's queue, with fresh attempts and a fresh ttl. Safe to repeat.
-- A: id   Reply: done | unchanged (it is in another state) | missing
--#include outbox/orders

return reply(retry(A.id))
