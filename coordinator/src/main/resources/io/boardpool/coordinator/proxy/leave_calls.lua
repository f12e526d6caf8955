#!lua flags=allow-oom
-- Withdraws a write that waits for a permit. Its caller keeps its place for its other writes. Safe to repeat.
-- A: those of call_tickets.lua   Reply: left
--#include proxy/call_tickets

remove_ticket()
return reply('left')
