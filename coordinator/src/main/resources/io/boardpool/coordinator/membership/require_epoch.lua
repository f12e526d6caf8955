-- Ends the script unless Redis is still in the epoch that the caller joined.
--#include membership/identity
if has_stale_epoch() then return reply('stale_epoch') end
