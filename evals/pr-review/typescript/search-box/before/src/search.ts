export interface View {
  showResults(titles: string[]): void;
  showError(): void;
}

async function fetchTitles(query: string): Promise<string[]> {
  const response = await fetch(`/api/search?${new URLSearchParams({ q: query })}`);
  if (!response.ok) throw new Error(`search answered ${response.status}`);
  return response.json();
}

export function createSearch(view: View): (query: string) => Promise<void> {
  return async (query) => {
    try {
      view.showResults(query.trim() ? await fetchTitles(query) : []);
    } catch (error) {
      console.error(error);
      view.showError();
    }
  };
}
