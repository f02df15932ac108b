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
    clientCommands = { 'precedent.showLocations', 'precedent.showDiff', 'precedent.newDecision' },
    statusNotifications = true,
    -- A hover's links cannot be followed here, and their hidden URLs would still wrap its lines.
    hoverLinks = false,
  },
  commands = {
    ['precedent.showLocations'] = function(command)
      require('precedent.actions').show_locations(assert(command.arguments)[1] --[[@as precedent.Locations]])
    end,
    ['precedent.showDiff'] = function(command)
      require('precedent.actions').show_diff(assert(command.arguments)[1] --[[@as precedent.Target]])
    end,
    ['precedent.newDecision'] = function(command)
      require('precedent.actions').create_note(assert(command.arguments)[1] --[[@as table]])
    end,
  },
  handlers = {
    ['precedent/didChange'] = function(_, status, context)
      require('precedent.status').update(context.client_id, status)
    end,
    ['workspace/codeLens/refresh'] = function(err, result, context)
      return require('precedent.lenses').on_refresh(err, result, context)
    end,
  },
}
