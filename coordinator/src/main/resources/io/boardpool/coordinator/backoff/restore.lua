#!lua flags=allow-oom
-- Records holds that were kept on disk while Redis was away. Safe to repeat.
-- List: scope, attempts, until_ms, reason, for each hold   Reply: restored
--#include backoff/extend

restore_holds()
return reply('restored')
