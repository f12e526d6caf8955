-- Redis's Lua has no os.date. Counts years from 1 March, so that a leap day is the last day of its year.

local function iso(ms)
  local floor = math.floor
  local seconds = floor(ms / 1000)
  local days = floor(seconds / 86400) + 719468
  local era, day_of_era = floor(days / 146097), days % 146097
  local year = floor((day_of_era - floor(day_of_era / 1460) + floor(day_of_era / 36524) - floor(day_of_era / 146096)) / 365)
  local day = day_of_era - (365 * year + floor(year / 4) - floor(year / 100))
  local month = floor((5 * day + 2) / 153)
  return string.format('%04d-%02d-%02dT%02d:%02d:%02dZ',
    era * 400 + year + (month >= 10 and 1 or 0), (month + 2) % 12 + 1, day - floor((153 * month + 2) / 5) + 1,
    floor(seconds / 3600) % 24, floor(seconds / 60) % 60, seconds % 60)
end
