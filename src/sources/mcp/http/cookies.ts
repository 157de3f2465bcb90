import type { CookieJar } from 'tough-cookie';
import type { HttpRequest } from '../../../net/message.ts';

/** One connection's cookies, by which a load balancer keeps it on one server. The library loads with the first. */
export class Cookies {
  #jar: CookieJar | undefined;

  async keep({ headers, url }: Response): Promise<void> {
    // Repeated headers arrive joined by commas, and a date holds a comma too.
    for (const cookie of headers.get('set-cookie')?.split(/, (?=[^\s;,=]+=)/) ?? []) {
      const { CookieJar } = await import('tough-cookie');
      this.#jar ??= new CookieJar();
      await this.#jar.setCookie(cookie, url, { ignoreError: true });
    }
  }

  async addTo(request: HttpRequest): Promise<HttpRequest> {
    const cookie = await this.#jar?.getCookieString(request.url);
    return cookie ? { ...request, headers: { ...request.headers, cookie } } : request;
  }
}
