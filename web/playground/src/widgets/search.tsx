// A search field and its matching function.
import type { JSX } from "preact";

interface SearchProps {
  label: string;
  placeholder?: string;
  searchText: string;
  onChange(searchText: string): void;
}

export function Search({ label, placeholder = "Search by name", searchText, onChange }: SearchProps): JSX.Element {
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={placeholder}
      value={searchText}
      onInput={(event) => onChange(event.currentTarget.value)}
    />
  );
}

/** Returns a predicate that tests whether a string contains every word of `searchText`, ignoring order and case. */
export function createTextMatcher(searchText: string): (text: string) => boolean {
  const requiredWords = searchText.toLowerCase().split(/\s+/);
  return (text) => requiredWords.every((word) => text.toLowerCase().includes(word));
}
