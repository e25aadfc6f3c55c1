export interface View {
  showResults(titles: string[]): void;
  showError(): void;
}

async function fetchTitles(query: string, signal: AbortSignal): Promise<string[]> {
  const response = await fetch(`/api/search?${new URLSearchParams({ q: query })}`, { signal });
  if (!response.ok) throw new Error(`search answered ${response.status}`);
  return response.json();
}

export function createSearch(view: View): (query: string) => Promise<void> {
  let latest: AbortController | undefined;
  return async (query) => {
    latest?.abort();
    latest = new AbortController();
    const { signal } = latest;
    try {
      const titles = query.trim() ? await fetchTitles(query, signal) : [];
      if (!signal.aborted) view.showResults(titles);
    } catch (error) {
      if (signal.aborted) return;
      console.error(error);
      view.showError();
    }
  };
}
