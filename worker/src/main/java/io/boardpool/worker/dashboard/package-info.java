/**
 * One page for people, and the one route that feeds it. It acts through the API's routes. Strangers' text reaches the
 * page only as text, and the page can call nothing but its own worker. The data's form is the page's own, and may change
 * in any release.
 */
@NullMarked
package io.boardpool.worker.dashboard;

import org.jspecify.annotations.NullMarked;
