-- How much of each limit is in use.
--#include budget/usage

-- The accounts of a method's latest requests, each once, the latest first.
local function latest_accounts(method)
  local accounts, seen = {}, {}
  for _, entry in ipairs(redis.call('ZRANGE', BUDGET[method], 0, 49, 'REV')) do
    local _, account = split_scope(scopes_of_entry(method, entry)[2])
    if not seen[account] and #accounts < 8 then accounts[#accounts + 1], seen[account] = account, true end
  end
  return accounts
end

-- For each method, the tightest of the limits that bind all its requests. Of the counts for each account it takes the pool's
-- own, or if the pool has no account, that of the latest request.
local function buckets(config, own_account)
  local rows = {}
  for _, method in ipairs({ 'GET', 'POST' }) do
    local scopes = scopes_of(method, '', own_account == '' and latest_accounts(method)[1] or own_account)
    local limits = limits_of(scopes[1], config)
    for _, limit in ipairs(limits_of(scopes[2], config)) do limits[#limits + 1] = limit end
    local limit = tightest(limits)
    if limit then
      local free, returns = free_permits(limit), {}
      for wanted = free + 1, math.min(limit.count, free + 40) do
        local wait = 0
        for _, each in ipairs(limits) do
          if limit.account or not each.account then wait = math.max(wait, wait_for(each, wanted)) end
        end
        returns[#returns + 1] = string.format('%d', wait)
      end
      rows[#rows + 1] = { method = method, free = free, returns = table.concat(returns, ' '), limit = limit.count,
        window_ms = limit.window, source = limit.source, account = limit.account }
    end
  end
  return rows
end

-- A row for each rule. One for each account has a row for the pool's own, for `asked`, and for the latest that use it.
local function rule_usage(config, own_account, asked)
  local rows, accounts = {}, nil
  local function add_row(rule, limit)
    rows[#rows + 1] = { kinds = table.concat(rule.kinds, ' '), limit = rule.count, window_ms = rule.window,
      account = limit.account, free = free_permits(limit), next_ms = wait_for(limit, 1) }
  end
  for _, rule in ipairs(config.rules) do
    add_row(rule, limit_of_rule(rule, rule.each and own_account or nil))
    if rule.each then
      accounts = accounts or { { asked }, latest_accounts('POST'), latest_accounts('GET') }
      local seen = { [own_account] = true }
      for _, list in ipairs(accounts) do
        for _, account in ipairs(list) do
          local limit = not seen[account] and limit_of_rule(rule, account)
          seen[account] = true
          if limit and used(limit) > 0 then add_row(rule, limit) end
        end
      end
    end
  end
  return rows
end
