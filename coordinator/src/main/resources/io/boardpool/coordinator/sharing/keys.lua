-- The hashes of one shared read. All of them expire.
-- A: read (its digest), caller (a new id for each caller)

-- What new callers get: `flight` (the caller whose answer is cached) with `sent_ms`, or `alone`.
local CACHE = K.shared .. A.read
-- The caller that makes the request: `owner`, and `sent_ms` once it has its permit.
local OWNER = CACHE .. ':flight'
-- One caller's request: `sent_ms` and `followed`; later `head`, `size`, `landed_ms`, and the body's chunks by offset.
local function request_of(caller) return CACHE .. ':' .. caller end
local REQUEST, SIZES = request_of(A.caller), K.shared .. 'sizes'

-- Checked in every run, since an owner that was stored without its expiry would hold up its read for ever.
check_right('PEXPIRE', OWNER, '1')

local function is_owner() return redis.call('HGET', OWNER, 'owner') == A.caller end

local function store_for(key, ttl, fields)
  store(key, fields)
  redis.call('PEXPIRE', key, ttl)
end
