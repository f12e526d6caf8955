-- A post as people see it: without its body. Nil if it has no hash.

local SHOWN = { 'id', 'agent', 'path', 'key', 'state', 'status', 'response', 'reason', 'duplicate_of', 'cause', 'attempts', 'excerpt', 'submitted_ms' }

local function shown_post(id)
  local values, post = redis.call('HMGET', K.post .. id, unpack(SHOWN)), {}
  for n, field in ipairs(SHOWN) do post[field] = values[n] end
  return post.state and post or nil
end
