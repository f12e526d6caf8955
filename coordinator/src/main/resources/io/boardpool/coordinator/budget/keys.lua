local BUDGET = { GET = K.budget_get, POST = K.budget_post }
--#include budget/scopes

local function log_key(scope) return BUDGET[METHOD_OF_KIND[scope]] or K.spent .. scope end

-- A permit's entry in the logs names its write and account, so that every log can be restored from the method's.
local function entry_of(id, write, account)
  return (write == '' and account == '') and id or table.concat({ id, write, account }, '\t')
end

local function scopes_of_entry(method, entry)
  local write, account = string.match(entry, '^[^\t]*\t([^\t]*)\t(.*)$')
  return scopes_of(method, write or '', account or '')
end

-- A narrow log expires, since accounts come and go. It has an hour to spare for a window that an operator lengthens.
-- The extra minute spares most permits the PEXPIRE.
local function retain_log(scope, until_ms)
  if METHOD_OF_KIND[scope] then return end
  local ttl = math.max(until_ms - now, 0) + 3600000
  if redis.call('PTTL', log_key(scope)) < ttl then redis.call('PEXPIRE', log_key(scope), ttl + 60000) end
end
