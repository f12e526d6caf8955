-- Ends the script unless the caller's epoch and term both still run.
--#include membership/require_epoch
--#include election/term
if not is_leader() then return reply('not_leader') end
