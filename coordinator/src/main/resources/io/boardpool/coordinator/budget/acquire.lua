#!lua
-- Asks for one token. Safe to repeat: the same id takes the same place.
-- A: method, those of grant.lua, and the caller's term if it polls
-- Reply: granted {granted, first, crowded} | denied {reason, wait} | deposed | stranger
--#include membership/identity
--#include election/term
--#include budget/grant

if is_stranger() then return reply('stranger') end
if A.fence and not leads() then return reply('deposed') end

local token, denial = grant(A.method, 0)
return denial or reply('granted', token)
