---@meta
-- The server's custom messages, as docs/lsp.md defines them.

---@class precedent.Place
---@field uri string
---@field range lsp.Range
---@field label string

---@class precedent.Locations
---@field title string
---@field query any

---@class precedent.TestRun
---@field folder string
---@field arguments string[]
---@field line string

---@class precedent.Target
---@field uri string
---@field note string
---@field anchor string

---@class precedent.Anchor
---@field label string
---@field location lsp.Location
---@field needsReview boolean
---@field target precedent.Target

---@class precedent.Note
---@field id string
---@field title string
---@field uri string
---@field anchors precedent.Anchor[]

---@class precedent.Decisions
---@field governing precedent.Note[]
---@field needsReview precedent.Note[]

---@class precedent.Diff
---@field title string
---@field uri string
---@field range lsp.Range
---@field before string

---@class precedent.Review
---@field text string
---@field locations precedent.Place[]

---@class precedent.WorkspaceStatus
---@field root string
---@field indexing boolean
---@field files integer
---@field notes integer
---@field needsReview integer
---@field violations integer

---@class precedent.Status
---@field version string
---@field workspaces precedent.WorkspaceStatus[]
