export const ROUTES = {
  "GET /notes/:noteId": "show",
  "DELETE /notes/:noteId": "remove",
} as const;
