import type { FunctionReport } from "wasm-whittle";

const numberFormat = new Intl.NumberFormat("en");

export const formatNumber = (value: number): string => numberFormat.format(value);

export const formatCount = (count: number, noun: string): string =>
  `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;

export function formatSize(bytes: number): string {
  if (bytes < 10_000) return `${formatNumber(bytes)} B`;
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(2)} MB`;
}

const formatSign = (value: number): string => (value < 0 ? "−" : value > 0 ? "+" : "");

export const formatSizeDelta = (bytes: number): string => formatSign(bytes) + formatSize(Math.abs(bytes));

export const formatPercentChange = (before: number, after: number): string =>
  `${formatSign(after - before)}${((100 * Math.abs(after - before)) / before).toFixed(1)}%`;

export function formatTime(milliseconds: number): string {
  if (milliseconds >= 1000) return `${(milliseconds / 1000).toFixed(1)} s`;
  return `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms`;
}

export const formatOffset = (offset: number): string => `0x${offset.toString(16)}`;

export const getErrorMessage = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const capitalizeFirstLetter = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const getBytesSaved = ({ inputSize, outputSize }: FunctionReport): number => inputSize - outputSize;
