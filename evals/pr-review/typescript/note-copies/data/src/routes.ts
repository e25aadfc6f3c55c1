export const ROUTES = {
  "GET /notes/:noteId": "show",
  "DELETE /notes/:noteId": "remove",
  "POST /notes/:noteId/copies": "duplicate",
} as const;
