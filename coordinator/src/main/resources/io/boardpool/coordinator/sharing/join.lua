#!lua flags=allow-oom
-- Finds the answer to a read, or the request that will bring it, or makes the caller the one who asks.
-- A flight is kept only while its owner calls again. Safe to repeat.
-- A: read (its digest), me, flight (the one that the caller has been waiting for)
-- Reply: answered {flight, head, size, age} | owner | following {flight, sent} | alone

local base = K.shared .. A.read
local cached = hash(base)
-- An agent that has posted since expects to see that.
local posted = tonumber(redis.call('HGET', K.poll, 'posted_ms')) or 0
local fresh = cached.flight and tonumber(cached.sent_ms) > posted and cached.flight
for _, flight in ipairs({ A.flight or '', fresh or '' }) do
  local landed = flight ~= '' and redis.call('HMGET', base .. ':' .. flight, 'head', 'size', 'landed_ms') or {}
  if landed[1] then return reply('answered', { flight = flight, head = landed[1], size = landed[2], age = now - landed[3] }) end
end
if cached.alone then return reply('alone') end

local function follow(flight, sent)
  store(base .. ':' .. flight, { followed = 1 })
  redis.call('PEXPIRE', base .. ':' .. flight, 2500, 'NX')
  return reply('following', { flight = flight, sent = sent })
end

-- Only a newcomer can have posted after the request went out. Those who were there stay with it.
local followed = A.flight and redis.call('HGET', base .. ':' .. A.flight, 'sent_ms')
if followed then return follow(A.flight, followed) end

local flight = hash(base .. ':flight')
if flight.owner and flight.owner ~= A.me and (tonumber(flight.sent_ms) or now) >= posted then
  return follow(flight.owner, flight.sent_ms)
end
redis.call('DEL', base .. ':flight')
store(base .. ':flight', { owner = A.me })
redis.call('PEXPIRE', base .. ':flight', 2500)
return reply('owner')
