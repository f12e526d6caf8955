#!lua flags=allow-oom
-- Asks for one permit. Safe to repeat: one id never takes two places.
-- A: method, reserve (permits to leave to the poller), reserve_part (of each limit, to leave to agents), news_part,
--    those of grant.lua, and the caller's term if it polls
-- Reply: granted | denied (both as in grant.lua) | not_leader | stale_epoch
--#include redis/check_once_a_second
--#include membership/require_epoch
--#include election/term
--#include budget/grant

if A.fence and not is_leader() then return reply('not_leader') end

local permit, denial = grant(A.method, 0, tonumber(A.reserve) or 0)
return denial or reply('granted', permit)
