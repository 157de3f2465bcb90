/**
 * What a call needs to know of a document, in OpenAPI 3's terms; Swagger 2.0 is converted to them. A binding is stored
 * for every operation, so a key whose value is the default is left out.
 */

/** `tabDelimited` is Swagger 2.0's `tsv`. The delimited styles may also be in a path or a header, as they can there. */
export type ParameterStyle =
  | 'simple'
  | 'label'
  | 'matrix'
  | 'form'
  | 'cookie'
  | 'spaceDelimited'
  | 'pipeDelimited'
  | 'tabDelimited'
  | 'deepObject';

/** How a value becomes text. */
export interface Serialization {
  /** Default: `simple` in a path or a header, else `form`. */
  style?: ParameterStyle;
  /** Default: true for `form` and `cookie`, else false. Swagger 2.0's `csv` in a query or a form is `explode: false`. */
  explode?: boolean;
  allowReserved?: boolean;
  /** A parameter's `content` key, or a form field's `encoding.contentType`. */
  mediaType?: string;
  /** Swagger 2.0: how each list inside a list is joined. */
  items?: Serialization;
}

export interface Parameter extends Serialization {
  /** The name in the request. */
  name: string;
  /** `querystring` (OpenAPI 3.2) is the whole query, written as its `mediaType`. */
  in: 'path' | 'query' | 'querystring' | 'header' | 'cookie';
  /** The argument that holds its value, where that is not `name`, such as `query_id`. */
  argument?: string;
  /** For a required parameter: its one possible value, or else what is sent when the call gives none. */
  value?: unknown;
  default?: unknown;
  /** A path value that spans segments. The marks in a template, such as `{+name}`, say so too. */
  hasSlashes?: boolean;
}

export interface FormField extends Serialization {
  /** A file or a list of files (`format: binary`, `type: file`): a string given for it is sent as a file's content. */
  file?: boolean;
}

/** The request body, whose value is the argument `body`. */
export interface Body {
  /** The one chosen of those that the operation takes, as the document writes it. It may hold a wildcard. */
  mediaType: string;
  /** A required JSON or form body is sent empty when the call gives none. */
  required?: boolean;
  /** For urlencoded and multipart bodies: the fields that have an `encoding`, a `collectionFormat` or are files. */
  fields?: Record<string, FormField>;
  /** Taken in place of this body by a call that has a file in it. */
  multipart?: Body;
  /** How an object is written as XML. The first is the root's. */
  xml?: XmlRule[];
}

/** A schema's `xml` keyword. Its children are given by their place in the list, as schemas can hold themselves. */
export interface XmlRule {
  name?: string;
  prefix?: string;
  namespace?: string;
  as?: 'attribute' | 'text' | 'wrapped';
  items?: number;
  properties?: Record<string, number>;
}

/** Where a person signs in. */
export interface LoginFlow {
  authorizationUrl?: string;
  deviceAuthorizationUrl?: string;
  tokenUrl?: string;
  openIdConnectUrl?: string;
}

export interface Server {
  /**
   * As the document writes it, `{variables}` included. A relative one (`/v1`, or `//host/v1` for Swagger 2.0 without
   * `schemes`) is resolved against the source's `location` at each call.
   */
  url: string;
  /** Each variable's default. */
  variables?: Record<string, string>;
}

/** The ways to authenticate, of which one is enough. Each names schemes, with their scopes. `[]` is none. */
export type Security = Record<string, string[]>[];

export type SecurityScheme =
  /** `scheme` is in lower case: `bearer`, `basic`, or another. Swagger 2.0's `basic` becomes this. */
  | { type: 'http'; scheme: string }
  | { type: 'apiKey'; name: string; in: 'header' | 'query' | 'cookie' }
  /** `tokenUrl` is that of the client credentials flow (Swagger 2.0: `application`), where there is one. */
  | { type: 'oauth2'; tokenUrl?: string; login?: LoginFlow }
  | { type: 'openIdConnect'; login?: LoginFlow }
  | { type: 'mutualTLS' };

/** `/items{?page,size}`: some generators repeat the query parameters in the path, as a URI template. */
export const QUERY_TEMPLATE = /\{[?&][^{}]*\}/g;

/** An operation's `ToolDefinition.binding`. */
export interface OperationBinding {
  /** In upper case. */
  method: string;
  /** The key in `paths`, as the document writes it, any `?query` or `#fragment` included. */
  path: string;
  /** The path's and the operation's, merged, without the headers that the specification says to ignore. */
  parameters?: Parameter[];
  body?: Body;
  /** The `Accept` header: the media types of the successful responses. Default: JSON, else anything. */
  accept?: string;
  /** The operation's or the path's own first server. Default: the document's. */
  server?: Server;
  /** Default: the document's. */
  security?: Security;
}

/** The source's `SourceInfo.meta`. */
export type ApiMeta = {
  /** The document's first server. Default: `/`. */
  server?: Server;
  securitySchemes?: Record<string, SecurityScheme>;
  security?: Security;
};
