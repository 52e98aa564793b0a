<?php
// Writes the wikis' two attachments. Usage: php wiki_files.php PDF DOCX
$text = 'BT /F1 12 Tf 72 760 Td (Les dossiers sont conserves pendant dix ans.) Tj ET';
$pdf = "%PDF-1.4\n"; $xref = "xref\n0 6\n0000000000 65535 f \n";
foreach (['<</Type/Catalog/Pages 2 0 R>>', '<</Type/Pages/Kids[3 0 R]/Count 1>>',
    '<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>',
    '<</Length ' . strlen($text) . ">>\nstream\n$text\nendstream",
    '<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>'] as $i => $object) {
    $xref .= sprintf("%010d 00000 n \n", strlen($pdf));
    $pdf .= ($i + 1) . " 0 obj\n$object\nendobj\n";
}
file_put_contents($argv[1],
    "$pdf{$xref}trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n" . strlen($pdf) . "\n%%EOF\n");
$ns = 'http://schemas.openxmlformats.org';
$zip = new PharData('docx.zip');
$zip['[Content_Types].xml'] = "<Types xmlns='$ns/package/2006/content-types'><Default Extension='rels' ContentType='application/vnd.openxmlformats-package.relationships+xml'/><Override PartName='/word/document.xml' ContentType='application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml'/></Types>";
$zip['_rels/.rels'] = "<Relationships xmlns='$ns/package/2006/relationships'><Relationship Id='r1' Type='$ns/officeDocument/2006/relationships/officeDocument' Target='word/document.xml'/></Relationships>";
$zip['word/document.xml'] = "<w:document xmlns:w='$ns/wordprocessingml/2006/main'><w:body><w:p><w:r><w:t>مهلة إشعار الاستقالة شهر واحد.</w:t></w:r><w:r><w:rPr><w:vanish/></w:rPr><w:t>كانت المهلة ثلاثة أشهر.</w:t></w:r></w:p></w:body></w:document>";
rename('docx.zip', $argv[2]);
