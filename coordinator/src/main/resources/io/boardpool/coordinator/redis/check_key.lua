#!lua flags=no-writes
-- Fails with the name and the type of a key of the board, if that type is wrong.
-- A: key   Reply: ok
--#all keys

check_type(A.key, wanted_type(A.key) or 'any')
return reply('ok')
