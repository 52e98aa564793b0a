<?php
// Runs before each request to a wiki. A test writes a number in the file "countdown"; that many requests later,
// the cookies that the request carries are forgotten for good.
(function () {
    if (PHP_SAPI !== 'cli-server') return;
    $folder = getenv('WIKI_CONTROL');
    if (is_file("$folder/countdown")) {
        $left = file_get_contents("$folder/countdown") - 1;
        file_put_contents("$folder/countdown", $left);
        $secrets = array_filter($_COOKIE, fn($value) => is_string($value) && strlen($value) > 20);
        if ($left == 0) file_put_contents("$folder/expired", implode("\n", $secrets) . "\n", FILE_APPEND);
    }
    $expired = is_file("$folder/expired") ? file("$folder/expired", FILE_IGNORE_NEW_LINES) : [];
    $_COOKIE = array_filter($_COOKIE, fn($value) => !in_array($value, $expired, true));
})();
