import { Client, Connection } from '@temporalio/client';
import { Failure, messageOf } from '../platform/errors.js';
import type { TemporalSettings } from './settings.js';

export interface Endpoint {
  address: string;
  namespace: string;
  tls: boolean;
  apiKey?: string | undefined;
}

/** The API key comes from the environment, so that wikigain.yaml holds no secret. */
export function clusterEndpoint({ address, namespace, tls }: TemporalSettings): Endpoint | undefined {
  const apiKey = process.env.TEMPORAL_API_KEY || undefined;
  return address === undefined ? undefined : { address, namespace, tls: tls || apiKey !== undefined, apiKey };
}

export async function withClient<T>(endpoint: Endpoint, use: (client: Client) => Promise<T>): Promise<T> {
  const connection = await Connection.connect(endpoint).catch((error: unknown) => {
    const fix = 'start "wikigain serve", or check temporal.address in wikigain.yaml';
    throw new Failure({ cause: `Temporal does not answer at ${endpoint.address} (${messageOf(error)})`, fix });
  });
  try {
    return await use(new Client({ connection, namespace: endpoint.namespace }));
  } finally {
    await connection.close();
  }
}
