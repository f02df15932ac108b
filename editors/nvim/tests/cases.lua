local e = require('editor')

local pay, orders, note = 'shop/pay.py', 'shop/orders.py', 'docs/decisions/0007-never-retry.md'
local drifted = { 'blast_radius charge', 'invariant charge', 'needs_review charge' }
local confirmed = { 'blast_radius charge', 'invariant charge' }
local lenses = {
  [1] = { 'ADR-0007: Never retry a charge', '2 callers', '1 test', 'ADR-0007: Never retry a charge' },
  [5] = { 'no callers found', 'no tests found' },
}

local function change_charge()
  e.open(pay, 'cents)\\$')
  e.type('ea + 1<Esc>')
  e.eventually(e.flagged, drifted)
end

local records = '.precedent/reviewed/docs/decisions/*.review'

--- Saves the buffer, and gives the review record that is then written.
local function saved_record()
  vim.cmd('silent write')
  return e.wait('the record', function()
    local record = vim.fn.glob(records)
    return record ~= '' and table.concat(vim.fn.readfile(record))
  end)
end

local function hover()
  e.type('K')
  local window = e.wait('a hover', function()
    return vim.b.lsp_floating_preview
  end)
  return e.text(vim.api.nvim_win_get_buf(window))
end

local function has(text, part)
  assert(text:find(part, 1, true), ('no %q in:\n%s'):format(part, text))
end

local tests = {}
local function test(name, run)
  table.insert(tests, { name, run })
end

test('hover on a call shows its decision, past emoji and with CRLF', function()
  e.open(orders, 'charge(card, 100)')
  e.equal(vim.bo.fileformat, 'dos')
  local text = hover()
  has(text, 'ADR-0007: Never retry a charge')
  has(text, 'A timeout may hide a debit')
end)

test('lenses show callers and tests, and fill the quickfix list', function()
  e.open(pay, 'def charge')
  e.eventually(e.lenses, lenses)
  e.pick('2 callers', vim.lsp.codelens.run)
  e.eventually(e.quickfix, { 'shop/orders.py:5:31 checkout', 'shop/orders.py:9:12 renew' })
  vim.cmd.cfirst()
  e.equal(vim.fn.expand('<cword>'), 'charge')
end)

test('the tests lens lists its tests, and jumps to a single one', function()
  e.open(pay, 'def charge')
  e.eventually(e.lenses, lenses)
  e.pick('1 test', vim.lsp.codelens.run)
  e.pick('List the tests', function() end)
  e.eventually(e.path, 'tests/test_orders.py')
  e.equal(vim.fn.expand('<cword>'), 'test_checkout')
end)

test('the tests lens runs its tests in a terminal', function()
  local runner = vim.fn.tempname() .. '/python'
  vim.fn.mkdir(vim.fs.dirname(runner))
  vim.fn.writefile({ '#!/bin/sh', 'ls "${3%::*}" && echo "ran ${3#*::}"' }, runner)
  vim.fn.setfperm(runner, 'rwx------')
  vim.env.PATH = vim.fs.dirname(runner) .. ':' .. vim.env.PATH
  e.open(pay, 'def charge')
  e.eventually(e.lenses, lenses)
  e.pick('1 test', vim.lsp.codelens.run)
  e.pick('Run the tests: python', function() end)
  e.wait('the output', function()
    return vim.bo.buftype == 'terminal' and e.text(0):find('ran test_checkout')
  end)
end)

test('lenses refresh when another file changes', function()
  e.open(pay, 'def charge')
  e.eventually(e.lenses, lenses)
  vim.fn.writefile({ 'from shop.pay import refund', 'refund(None, 1)' }, 'shop/undo.py')
  e.eventually(function()
    return e.lenses()[5]
  end, { '1 caller', 'no tests found' })
end)

test('typing raises needs_review before any save, and undo clears it', function()
  change_charge()
  e.equal(vim.bo.modified, true)
  e.eventually(require('precedent').statusline, '1 to review')
  vim.cmd('silent undo')
  e.eventually(e.flagged, {})
  e.eventually(require('precedent').statusline, '')
end)

test('the confirm action asks for a reason, and is recorded with the save', function()
  change_charge()
  vim.ui.input = function(_, on_confirm)
    on_confirm('the fee is agreed')
  end
  e.pick('Confirm that ADR-0007 still holds', vim.lsp.buf.code_action)
  e.eventually(e.flagged, confirmed)
  e.equal(vim.fn.glob(records), '')
  has(saved_record(), 'the fee is agreed')
end)

test('a violation is flagged exactly before saving, beside the other server', function()
  e.open(orders, 'charge(card, 100)')
  e.type('iprint("🙂", missing), <Esc>')
  e.wait('the violation', function()
    return vim.list_contains(e.flagged(), 'violation print("🙂", missing)')
  end)
  e.eventually(function()
    return e.flagged('Ruff')
  end, { 'F821 missing' })
  e.equal(vim.bo.modified, true)
end)

test('in code, navigation, renaming and formatting stay with the other server', function()
  e.open(pay, 'def charge')
  e.eventually(e.lenses, lenses)
  for _, feature in ipairs({ 'definition', 'references', 'rename', 'formatting', 'prepareCallHierarchy' }) do
    assert(not e.client('precedent'):supports_method('textDocument/' .. feature, 0), feature)
  end
  e.go('cents)\\$')
  e.type('i  <Esc>')
  vim.lsp.buf.format({ timeout_ms = 30000 })
  e.equal(vim.fn.getline(2), '    return card.debit(cents)')
end)

test(':Precedent confirm records the reason for the code at the cursor', function()
  change_charge()
  vim.cmd('Precedent confirm the fee is agreed')
  e.eventually(e.flagged, confirmed)
  has(saved_record(), 'the fee is agreed')
end)

test(':Precedent confirm asks first when the cursor is elsewhere', function()
  change_charge()
  e.go('def refund')
  e.pick('ADR-0007: Never retry a charge (charge)', function()
    vim.cmd('Precedent confirm')
  end)
  e.eventually(e.flagged, confirmed)
end)

test('showing the changes since review opens a real diff', function()
  change_charge()
  e.pick('Show changes to charge', vim.lsp.buf.code_action)
  e.eventually(vim.fn.tabpagenr, 2)
  local left, right = unpack(vim.api.nvim_tabpage_list_wins(0))
  e.equal({ vim.wo[left].diff, vim.wo[right].diff, e.path() }, { true, true, pay })
  has(e.text(vim.api.nvim_win_get_buf(left)), 'card.debit(cents)')
  e.equal(vim.fn.synIDattr(vim.fn.diff_hlID(2, 1), 'name'), 'DiffChange')
end)

test(':Precedent review opens a report and fills the quickfix list', function()
  change_charge()
  vim.cmd('Precedent review')
  e.eventually(function()
    return vim.fs.basename(e.path())
  end, 'review')
  has(e.text(0), 'Never retry a charge')
  has(table.concat(e.quickfix(), '\n'), 'tests/test_orders.py:4:1 test: test_checkout')
  e.type('q')
  vim.cmd('Precedent review % --base nowhere')
  has(
    e.wait('the error', function()
      return e.messages[1]
    end),
    'nowhere'
  )
end)

test(':Precedent drift and decisions lead to the code and the note', function()
  change_charge()
  vim.cmd('Precedent decisions')
  e.eventually(e.path, note)
  vim.cmd('Precedent drift')
  e.eventually(e.path, pay)
end)

test(':Precedent new opens a note that is anchored to the symbol', function()
  e.open(pay, 'credit')
  vim.cmd('Precedent new Refund in full')
  e.eventually(e.path, 'docs/decisions/0008-refund-in-full.md')
  has(e.text(0), 'shop/pay.py#refund')
  e.open(pay, 'refund')
  has(hover(), 'ADR-0008: Refund in full')
end)

test('the action to record a decision asks for a title', function()
  e.open(pay, 'refund')
  vim.ui.input = function(_, on_confirm)
    on_confirm('Refund in full')
  end
  e.pick('Record a decision for refund', vim.lsp.buf.code_action)
  e.eventually(e.path, 'docs/decisions/0008-refund-in-full.md')
end)

test('in a note, an anchor completes and leads to its code', function()
  e.open(note, ']')
  e.wait('the features for notes', function()
    return vim.bo.tagfunc ~= ''
  end)
  -- Insert mode ends with the typed keys, so the menu has to be awaited from inside it.
  vim.keymap.set('i', '<F2>', function()
    e.wait('the menu', function()
      return vim.fn.pumvisible() == 1
    end)
  end, { buffer = true })
  vim.o.completeopt = 'menuone'
  e.type('i, refu<C-x><C-o><F2><C-y><Esc>')
  e.equal(vim.fn.getline(2), 'symbols: [shop/pay.py#charge, shop/pay.py#refund]')
  e.type('<C-]>')
  e.equal({ e.path(), vim.fn.expand('<cword>') }, { pay, 'refund' })
  e.wait('the other server', function()
    return e.client('ruff')
  end)
end)

test(':Precedent review % reviews this file', function()
  e.open(pay, 'def charge')
  vim.cmd('Precedent review %')
  has(
    e.wait('the list', function()
      return e.quickfix()[1] and table.concat(e.quickfix(), '\n')
    end),
    'impacted: checkout'
  )
end)

test('a folder with no git works, and settings reach the server', function()
  vim.fn.delete('.git', 'rf')
  vim.lsp.config('precedent', { settings = { precedent = { lenses = { tests = false, notes = false } } } })
  vim.cmd.edit(pay)
  local ok, failure = pcall(e.eventually, e.lenses, { [1] = { '2 callers' }, [5] = { 'no callers found' } })
  vim.lsp.config('precedent', { settings = { precedent = { lenses = { tests = true, notes = true } } } })
  assert(ok, failure)
end)

test('the command completes, and names a wrong subcommand', function()
  e.equal(vim.fn.getcompletion('Precedent d', 'cmdline'), { 'decisions', 'diff', 'drift' })
  e.equal(vim.fn.getcompletion('Precedent review sh', 'cmdline'), { 'shop/' })
  vim.cmd('Precedent nonsense')
  has(e.messages[1], 'no command `nonsense`')
  vim.cmd('Precedent review')
  has(e.messages[2], ':checkhealth precedent')
end)

test(':checkhealth reports the binary and the index, or how to get one', function()
  local function report()
    vim.cmd('silent checkhealth precedent')
    return e.wait('the report', function()
      return e.text(0):find('Servers') and e.text(0)
    end)
  end
  e.open(pay, 'def charge')
  e.eventually(e.lenses, lenses)
  has(report(), 'files 3, notes 1, to review 0, violations 0')
  vim.cmd.bwipeout()
  local cmd = vim.lsp.config.precedent.cmd
  vim.lsp.config('precedent', { cmd = { 'no-such-precedent', 'lsp' } })
  local text = report()
  vim.lsp.config('precedent', { cmd = cmd })
  has(text, 'cargo install')
end)

test('the committed help tags are current', function()
  local doc = vim.fs.dirname(vim.api.nvim_get_runtime_file('doc/precedent.txt', false)[1])
  vim.uv.fs_copyfile(doc .. '/precedent.txt', 'precedent.txt')
  vim.cmd.helptags('.')
  e.equal(vim.fn.readfile(doc .. '/tags'), vim.fn.readfile('tags'))
end)

return tests
