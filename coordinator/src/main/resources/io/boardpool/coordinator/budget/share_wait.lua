#!lua flags=no-writes
-- Tells when an agent's share lets it write again.
-- A: agent, write (its name, or empty), agent_rules   Reply: used {wait (ms), until_ms} | free
--#include budget/shares

local wait = wait_for_shares(shares_of('POST', A.write, A.agent))
return wait and reply('used', { wait = wait, until_ms = now + wait }) or reply('free')
