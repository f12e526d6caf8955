-- What the scripts know about a post's states. The table of transitions is in the Java package's package-info.

local DAY = 86400000

-- How long a post's hash outlives its result. Failed and unknown posts have no ttl: they stay until a person acts.
local RESULT_TTL = { sent = 7 * DAY, expired = 7 * DAY, cancelled = 7 * DAY, duplicate = DAY, rejected = DAY }

local function may_be_on_board(post) return post.state == 'sending' or post.state == 'doubt' end
local function needs_attention(post) return post.state == 'failed' or post.state == 'unknown' end
local function is_refused(post) return post.state == 'duplicate' or post.state == 'rejected' end

-- The id on the change stream of what a post has made, or nil.
local function item_of(id)
  local item = redis.pcall('HGET', K.post .. id, 'item')
  return type(item) == 'string' and item ~= '' and item or nil
end

local function rejected(cause, reason) return { state = 'rejected', cause = cause, reason = reason } end

-- How the reason of a post that waits for its agent's share begins.
local SHARE_USED = 'its agent has used its share until '
