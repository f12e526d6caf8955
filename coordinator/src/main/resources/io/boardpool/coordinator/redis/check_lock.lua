#!lua flags=no-writes
-- Fails with the key or the right that keeps Redisson's scripts from using the lock, if there is one.
-- Reply: ok

check_type(K.lock, 'hash')
check_type($FENCE_PREFIX .. K.lock, 'string')
for _, command in ipairs({ 'EXISTS', 'HEXISTS', 'HINCRBY', 'INCR', 'GET', 'SET', 'DEL', 'PEXPIRE', 'PTTL' }) do
  check_right(command, K.lock)
end
return reply('ok')
