-- A scope names the requests that a log counts or a hold binds: KIND for all accounts, or KIND:ACCOUNT for one. A kind
-- is `read`, `write` or the name of a write. The scopes `read` and `write` are whole methods, and all others are narrow.

local KIND_OF_METHOD = { GET = 'read', POST = 'write' }
local METHOD_OF_KIND = { read = 'GET', write = 'POST' }

local function scope_name(kind, account) return account and kind .. ':' .. account or kind end

-- The kind, and the account or nil.
local function split_scope(scope)
  local kind, account = string.match(scope, '^([^:]*):(.*)$')
  return kind or scope, account
end

local function method_of_scope(scope) return split_scope(scope) == 'read' and 'GET' or 'POST' end

-- All scopes that a request is in: the whole method first, and the narrowest last. `write` may be empty, or list
-- with commas all that a proxied request may be.
local function scopes_of(method, write, account)
  local kind = KIND_OF_METHOD[method]
  local scopes = { kind, scope_name(kind, account) }
  if write == '' or METHOD_OF_KIND[write] then return scopes end
  for name in string.gmatch(write, '[^,]+') do
    scopes[#scopes + 1], scopes[#scopes + 2] = name, scope_name(name, account)
  end
  return scopes
end

-- An agent's own limits count in the scopes @KIND:AGENT, which no hold binds.
local function share_scope(kind, agent) return '@' .. scope_name(kind, agent) end

local function share_scopes_of(method, write, agent)
  local scopes = {}
  for i, kind in ipairs(scopes_of(method, write, '')) do
    if i % 2 == 1 then scopes[#scopes + 1] = share_scope(kind, agent) end
  end
  return scopes
end
