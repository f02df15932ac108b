-- The server's configuration, which `vim.lsp.config('precedent', ...)` can override.

local markers = { '.git', '.precedent' }

--- The repository of a buffer. Without one, the current directory serves, but never the home
--- directory or one above it: opening a stray script must not index everything the user owns.
---@param bufnr integer
---@return string?
local function root_of(bufnr)
  local path = vim.api.nvim_buf_get_name(bufnr)
  if vim.fn.isabsolutepath(path) == 0 or path:find('^%a[%w+.-]+://') then
    return nil
  end
  local cwd, home = vim.fn.getcwd(), vim.uv.os_homedir()
  local cwd_is_project = vim.fs.relpath(cwd, path) and not (home and vim.fs.relpath(cwd, home))
  local nearest = vim.fs.find(markers, { upward = true, path = vim.fs.dirname(path) })[1]
  return vim.fs.dirname(nearest) or (cwd_is_project and cwd or nil)
end

--- A command that passes its one argument to a function of `precedent.actions`.
---@param name string
---@return fun(command: lsp.Command)
local function action(name)
  return function(command)
    require('precedent.actions')[name](assert(command.arguments)[1])
  end
end

local commands = {
  ['precedent.showLocations'] = action('show_locations'),
  ['precedent.showTests'] = action('show_tests'),
  ['precedent.showDiff'] = action('show_diff'),
  ['precedent.confirmWithReason'] = action('confirm_with_reason'),
  ['precedent.newDecision'] = action('create_note'),
  ['editor.action.triggerSuggest'] = function()
    vim.schedule(vim.lsp.completion.get)
  end,
}

---@type vim.lsp.Config
return {
  cmd = { 'precedent', 'lsp' },
  -- stylua: ignore
  filetypes = {
    'c', 'cpp', 'cs', 'go', 'java', 'javascript', 'javascriptreact', 'kotlin', 'markdown', 'php',
    'python', 'ruby', 'rust', 'swift', 'typescript', 'typescriptreact',
    'astro', 'bash', 'dart', 'eruby', 'html', 'htmlangular', 'scala', 'sh', 'svelte', 'vue',
    'hcl', 'json', 'jsonc', 'proto', 'sql', 'terraform', 'terraform-vars', 'toml', 'yaml',
    'yaml.docker-compose',
    'asciidoc', 'mdx', 'rst',
  },
  root_dir = function(bufnr, on_dir)
    local root = root_of(bufnr)
    if root then
      on_dir(root)
    end
  end,
  capabilities = {
    -- Lets the server offer references in notes alone.
    textDocument = { references = { dynamicRegistration = true } },
    workspace = { codeLens = { refreshSupport = true } },
  },
  init_options = {
    clientCommands = vim.tbl_keys(commands),
    statusNotifications = true,
    -- A hover's links cannot be followed here, and their hidden URLs would still wrap its lines.
    hoverLinks = false,
  },
  commands = commands,
  handlers = {
    ['precedent/didChange'] = function(_, status, context)
      require('precedent.status').update(context.client_id, status)
    end,
    ['workspace/codeLens/refresh'] = function(err, result, context)
      return require('precedent.lenses').on_refresh(err, result, context)
    end,
  },
}
