-- A scratch project, and the means to drive Neovim in it as a user would.

local M = {}

local files = {
  ['shop/pay.py'] = {
    'def charge(card, cents):',
    '    return card.debit(cents)',
    '',
    '',
    'def refund(card, cents):',
    '    return card.credit(cents)',
  },
  -- Saved with CRLF, and with emoji before the call.
  ['shop/orders.py'] = {
    'from shop.pay import charge\r',
    '\r',
    '\r',
    'def checkout(card):\r',
    '    return "🧾👩‍💻", charge(card, 100)\r',
    '\r',
    '\r',
    'def renew(card):\r',
    '    return charge(card, 5)\r',
  },
  ['tests/test_orders.py'] = {
    'from shop.orders import checkout',
    '',
    '',
    'def test_checkout():',
    '    assert checkout(None)',
  },
  ['docs/decisions/0007-never-retry.md'] = {
    '---',
    'symbols: [shop/pay.py#charge]',
    'invariants:',
    '  - rule: Nothing prints.',
    '    severity: blocking',
    '    applies_to: [shop/**]',
    '    forbid_pattern: print($$$ARGS)',
    '---',
    '# Never retry a charge',
    '',
    'A timeout may hide a debit, so we do not try again.',
  },
}

--- What the user was told with `vim.notify` during this test.
M.messages = {}

local function git(...)
  local identity = { 'git', '-c', 'user.name=Test', '-c', 'user.email=test@example.com' }
  local run = vim.system(vim.list_extend(identity, { ... })):wait()
  assert(run.code == 0, run.stderr)
end

--- Loads the plugin as a plugin manager would.
function M.install(plugin)
  local binary = vim.fs.abspath(assert(vim.env.PRECEDENT_BIN, 'set PRECEDENT_BIN to the binary under test'))
  assert(vim.fn.executable('ruff') == 1, 'ruff, the second language server, is not on PATH')
  vim.env.PRECEDENT_CACHE_DIR = vim.fn.tempname()
  vim.env.GIT_CONFIG_GLOBAL, vim.env.GIT_CONFIG_NOSYSTEM = vim.fn.tempname(), '1'
  vim.o.swapfile, vim.o.showmode = false, false
  vim.opt.shortmess:append('FWcs')
  vim.opt.runtimepath:append(plugin)
  vim.cmd.runtime('plugin/precedent.lua')
  vim.lsp.config('precedent', { cmd = { binary, 'lsp' } })
  vim.lsp.config('ruff', {
    cmd = { 'ruff', 'server' },
    filetypes = { 'python' },
    root_markers = { '.git' },
    capabilities = { general = { positionEncodings = { 'utf-16' } } },
  })
  vim.lsp.enable('ruff')
  vim.notify = function(message)
    table.insert(M.messages, message)
  end
end

function M.start_project()
  local root = vim.fn.tempname()
  for path, lines in pairs(files) do
    vim.fn.mkdir(vim.fs.dirname(root .. '/' .. path), 'p')
    vim.fn.writefile(lines, root .. '/' .. path)
  end
  vim.fn.chdir(root)
  git('init', '-q')
  git('add', '.')
  git('commit', '-qm', 'Start')
  M.messages, vim.v.errmsg = {}, ''
  vim.fn.setqflist({}, 'f')
end

--- Closes everything. A test also fails if Neovim showed an error, or our server stayed behind.
function M.end_project(ok, failure)
  local shown = vim.v.errmsg
  local stopped = vim.wait(30000, function()
    for _, client in ipairs(vim.lsp.get_clients()) do
      if not client:is_stopped() then
        client:stop(client.name ~= 'precedent')
      end
    end
    return #vim.lsp.get_clients() == 0
  end)
  -- Neovim 0.12 fails in its own timer for lenses if a buffer goes within 200 ms of an edit.
  vim.wait(250)
  vim.cmd('silent! tabonly! | silent! only! | silent! %bwipeout!')
  failure = failure or (shown ~= '' and shown) or (not stopped and 'the server did not exit')
  return ok and not failure, failure
end

--- Waits until `get` returns something, and returns that.
function M.wait(what, get)
  local value
  vim.wait(30000, function()
    value = get()
    return value and true or false
  end, 10)
  return value or error(('gave up waiting for %s; messages: %s'):format(what, vim.inspect(M.messages)), 2)
end

function M.equal(actual, expected)
  if not vim.deep_equal(actual, expected) then
    error(('expected %s\n     got %s'):format(vim.inspect(expected), vim.inspect(actual)), 2)
  end
end

--- Waits until `get` returns `expected`.
function M.eventually(get, expected)
  vim.wait(30000, function()
    return vim.deep_equal(get(), expected)
  end, 10)
  M.equal(get(), expected)
end

function M.client(name)
  return vim.lsp.get_clients({ bufnr = 0, name = name })[1]
end

--- Edits a file, waits for its servers, and puts the cursor on some text.
function M.open(path, text)
  vim.cmd.edit(path)
  M.wait('the servers', function()
    return M.client('precedent') and (vim.bo.filetype ~= 'python' or M.client('ruff'))
  end)
  M.go(text)
end

function M.go(text)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search('\\V' .. text, 'cW') > 0, 'no ' .. text)
end

function M.type(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), 'mtx', false)
end

function M.path(bufnr)
  return vim.fn.fnamemodify(vim.api.nvim_buf_get_name(bufnr or 0), ':.')
end

function M.text(bufnr)
  return table.concat(vim.api.nvim_buf_get_lines(bufnr, 0, -1, true), '\n')
end

--- The current buffer's diagnostics from one source, each as its code and the text under it.
function M.flagged(source)
  local found = {}
  for _, it in ipairs(vim.diagnostic.get(0)) do
    if it.source == (source or 'precedent') then
      local text = vim.api.nvim_buf_get_text(0, it.lnum, it.col, it.end_lnum, it.end_col, {})
      table.insert(found, it.code .. ' ' .. table.concat(text))
    end
  end
  table.sort(found)
  return found
end

--- The lenses that are drawn in the current buffer, by line.
function M.lenses()
  vim.cmd.redraw()
  local rows = {}
  for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true })) do
    for _, chunk in ipairs(mark[4].virt_lines and mark[4].virt_lines[1] or mark[4].virt_text or {}) do
      if chunk[2] == 'LspCodeLens' then
        rows[mark[2] + 1] = vim.list_extend(rows[mark[2] + 1] or {}, { chunk[1] })
      end
    end
  end
  return rows
end

--- Runs `prompt`, and picks the item that holds `text` from the list that it opens.
function M.pick(text, prompt)
  local labels
  vim.ui.select = function(items, options, on_choice)
    labels = vim.tbl_map(options.format_item or tostring, items)
    for index, label in ipairs(labels) do
      if label:find(text, 1, true) then
        labels = true
        return on_choice(items[index], index)
      end
    end
  end
  prompt()
  M.equal(
    M.wait('a list', function()
      return labels
    end),
    true
  )
end

--- The quickfix list, each entry as `path:line:column text`.
function M.quickfix()
  return vim.tbl_map(function(item)
    return ('%s:%d:%d %s'):format(M.path(item.bufnr), item.lnum, item.col, item.text)
  end, vim.fn.getqflist())
end

return M
