-- What `:Precedent` and the server's client commands do.

local server = require('precedent.server')
local views = require('precedent.views')

local M = {}

---@class precedent.Drift
---@field note precedent.Note
---@field anchor precedent.Anchor

---@param notes precedent.Note[]
---@return precedent.Drift[]
local function drifts_of(notes)
  local drifts = {} ---@type precedent.Drift[]
  for _, note in ipairs(notes) do
    for _, anchor in ipairs(note.anchors) do
      table.insert(drifts, { note = note, anchor = anchor })
    end
  end
  return drifts
end

---@param drift precedent.Drift
---@return string
local function describe(drift)
  return ('%s: %s (%s)'):format(drift.note.id, drift.note.title, drift.anchor.label)
end

--- Calls `act` with the drifted anchor under the cursor. Anything less certain, such as drift
--- elsewhere in the file or the repository, is only ever offered in a list.
---@param prompt string
---@param act fun(target: precedent.Target)
local function with_drift(prompt, act)
  local path, line = vim.api.nvim_buf_get_name(0), vim.fn.line('.') - 1
  server.request('precedent/decisions', { uri = server.current_uri() }, function(decisions)
    local all = drifts_of(decisions.needsReview)
    local in_file = vim.tbl_filter(function(drift)
      return vim.uri_to_fname(drift.anchor.location.uri) == path or vim.uri_to_fname(drift.note.uri) == path
    end, all)
    local at_cursor = vim.tbl_filter(function(drift)
      local location = drift.anchor.location
      return vim.uri_to_fname(location.uri) == path
        and location.range.start.line <= line
        and line <= location.range['end'].line
    end, in_file)
    if #all == 0 then
      server.notify('nothing needs review')
    elseif #at_cursor == 1 then
      act(at_cursor[1].anchor.target)
    else
      local choices = (#at_cursor > 0 and at_cursor) or (#in_file > 0 and in_file) or all
      vim.ui.select(choices, { prompt = prompt, format_item = describe }, function(drift)
        if drift then
          act(drift.anchor.target)
        end
      end)
    end
  end)
end

---@param wanted precedent.Locations
function M.show_locations(wanted)
  server.request('precedent/locations', wanted, function(places)
    views.locations(wanted.title, places)
  end)
end

--- Asks whether to run the tests of a lens, or to list them.
---@param wanted precedent.Locations
function M.show_tests(wanted)
  server.request('precedent/testRuns', wanted, function(runs)
    if #runs == 0 then
      return M.show_locations(wanted)
    end
    local lines = vim.tbl_map(function(run)
      return run.line
    end, runs)
    local choices = { 'Run the tests: ' .. table.concat(lines, '; '), 'List the tests' }
    vim.ui.select(choices, { prompt = wanted.title }, function(choice)
      if choice == choices[1] then
        vim.iter(runs):each(views.test_run)
      elseif choice then
        M.show_locations(wanted)
      end
    end)
  end)
end

---@param target precedent.Target
---@param reason string
local function confirm(target, reason)
  server.execute('precedent.confirm', vim.tbl_extend('force', target, { reason = reason }), function(result)
    server.notify(result.message)
  end)
end

---@param target precedent.Target
function M.confirm_with_reason(target)
  vim.ui.input({ prompt = 'Why does it still hold? (may be empty) ' }, function(reason)
    if reason then
      confirm(target, reason)
    end
  end)
end

---@param target precedent.Target
function M.show_diff(target)
  server.request('precedent/diffSinceReview', target, views.diff)
end

--- Creates a note, asking for its title unless `argument` has one.
---@param argument table the argument of `precedent.createNote`
function M.create_note(argument)
  ---@param title string?
  local function create(title)
    if title and vim.trim(title) ~= '' then
      server.execute('precedent.createNote', vim.tbl_extend('force', argument, { title = title }), function() end)
    end
  end
  if argument.title then
    create(argument.title)
  else
    vim.ui.input({ prompt = 'Title of the decision: ' }, create)
  end
end

---@param words string[] paths, symbols and `--base REV`
function M.review(words)
  local params = { uri = server.current_uri(), targets = {} }
  local rest = vim.iter(words)
  for word in rest do
    if word == '--base' then
      params.base = rest:next()
      if not params.base then
        return server.notify('--base needs a revision, such as main', vim.log.levels.ERROR)
      end
    elseif word == '%' or vim.uv.fs_stat(word) then
      table.insert(params.targets, word == '%' and vim.api.nvim_buf_get_name(0) or vim.fs.abspath(word))
    else
      table.insert(params.targets, word)
    end
  end
  server.request('precedent/review', params, views.review)
end

---@param words string[] the reason
function M.confirm(words)
  with_drift('Confirm that this note still holds:', function(target)
    confirm(target, table.concat(words, ' '))
  end)
end

function M.diff()
  with_drift('Show the changes since the review of:', M.show_diff)
end

---@param words string[] the title
function M.new(words)
  M.create_note({
    uri = server.current_uri(),
    position = vim.lsp.util.make_position_params(0, 'utf-16').position,
    title = #words > 0 and table.concat(words, ' ') or nil,
  })
end

function M.decisions()
  server.request('precedent/decisions', { uri = server.current_uri() }, function(decisions)
    local top = { line = 0, character = 0 }
    local places = vim.tbl_map(function(note)
      return { uri = note.uri, range = { start = top, ['end'] = top }, label = note.id .. ': ' .. note.title }
    end, decisions.governing)
    views.locations(#places > 0 and 'Notes that govern this file' or 'no note governs this file', places)
  end)
end

function M.drift()
  server.request('precedent/decisions', { uri = server.current_uri() }, function(decisions)
    local places = vim.tbl_map(function(drift)
      return vim.tbl_extend('force', drift.anchor.location, { label = describe(drift) })
    end, drifts_of(decisions.needsReview))
    views.locations(#places > 0 and 'Code that needs review' or 'nothing needs review', places)
  end)
end

return M
