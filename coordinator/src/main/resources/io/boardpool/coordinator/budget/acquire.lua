#!lua
-- Asks for one token. Safe to repeat: one id never takes two places.
-- A: method, spare (leave the poller its tokens), those of grant.lua, and the caller's term if it polls
-- Reply: granted {granted, first, crowded} | denied {reason, wait} | deposed | stranger
--#include membership/identity
--#include election/term
--#include budget/grant

if is_stranger() then return reply('stranger') end
if A.fence and not leads() then return reply('deposed') end

local token, denial = grant(A.method, 0, A.spare and FOR_THE_POLLER or 0)
return denial or reply('granted', token)
