-- Shows the server's answers in Neovim's own windows: the quickfix list, a report and a diff.

local M = {}

local encoding = 'utf-16'

--- Replaces the quickfix list, keeping the order of `places`.
---@param title string
---@param places precedent.Place[]
local function fill_quickfix(title, places)
  local items = vim.lsp.util.locations_to_items(places, encoding)
  local rank = {} ---@type table<precedent.Place, integer>
  for index, place in ipairs(places) do
    rank[place] = index
  end
  table.sort(items, function(a, b)
    return rank[a.user_data] < rank[b.user_data]
  end)
  for _, item in ipairs(items) do
    item.text = item.user_data.label
  end
  vim.fn.setqflist({}, ' ', { title = title, items = items })
end

--- A read-only buffer that goes away with its window.
---@param name string
---@param text string
---@param filetype string
---@return integer bufnr
local function scratch(name, text, filetype)
  local bufnr = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(bufnr, 0, -1, true, vim.split((text:gsub('\r?\n$', '')), '\r?\n'))
  vim.api.nvim_buf_set_name(bufnr, ('precedent://%d/%s'):format(bufnr, name))
  vim.bo[bufnr].bufhidden = 'wipe'
  vim.bo[bufnr].modifiable = false
  vim.bo[bufnr].filetype = filetype
  return bufnr
end

--- Jumps to a single place, and lists several in the quickfix window.
---@param title string
---@param places precedent.Place[]
function M.locations(title, places)
  if #places == 0 then
    require('precedent.server').notify(title)
  elseif #places == 1 then
    vim.lsp.util.show_document(places[1] --[[@as lsp.Location]], encoding, { reuse_win = true, focus = true })
  else
    fill_quickfix(title, places)
    vim.cmd('botright copen')
  end
end

--- Opens the report in a split, and puts the places that it names in the quickfix list.
---@param review precedent.Review
function M.review(review)
  fill_quickfix('Precedent review', review.locations)
  local bufnr = scratch('review', review.text, 'text')
  vim.api.nvim_open_win(bufnr, true, { split = 'below', win = -1 })
  vim.keymap.set('n', 'q', '<Cmd>close<CR>', { buffer = bufnr, desc = 'Close the review' })
end

--- Runs some tests in a terminal below.
---@param run precedent.TestRun
function M.test_run(run)
  if vim.fn.executable(run.arguments[1]) == 0 and not run.arguments[1]:find('/') then
    return require('precedent.server').notify(run.arguments[1] .. ' is not on PATH', vim.log.levels.ERROR)
  end
  vim.cmd('botright new')
  vim.fn.jobstart(run.arguments, { term = true, cwd = vim.uri_to_fname(run.folder) })
end

--- Opens a tab with the reviewed text on the left and the file itself, editable, on the right.
---@param diff precedent.Diff
function M.diff(diff)
  vim.cmd('tab split')
  vim.lsp.util.show_document({ uri = diff.uri, range = diff.range }, encoding, { focus = true })
  vim.cmd.diffthis()
  local before = scratch(diff.title, diff.before, vim.bo.filetype)
  vim.api.nvim_win_call(vim.api.nvim_open_win(before, false, { split = 'left' }), vim.cmd.diffthis)
  vim.keymap.set('n', 'q', '<Cmd>tabclose<CR>', { buffer = before, desc = 'Close the diff' })
end

return M
