#!/bin/bash
# A private DokuWiki (Debian's package, default template) holding invented regulations.
# Usage: WIKI_PASSWORD=... dokuwiki.sh DIR PORT     (DIR: new or empty; user: reader)
# Serves on 127.0.0.1:PORT in the foreground. Expected text: dokuwiki.expect.json.
set -euo pipefail
: "${WIKI_PASSWORD:?set WIKI_PASSWORD}" "${2:?usage: $0 DIR PORT}"
export LC_ALL=C.UTF-8
fixtures=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1" && cd "$1"
[ -z "$(ls -A)" ] || { echo "$1 is not empty" >&2; exit 2; }

# A copy, because Debian's preload.php ties the installed one to /etc/dokuwiki.
cp -rL /usr/share/dokuwiki www
rm -rf www/inc/preload.php www/lib/plugins/testing
mkdir -p www/conf sessions data/{pages/{rh,fa},attic/rh,media/rh,media_attic,media_meta,meta/rh,cache,index,locks,tmp,log}
cp /etc/dokuwiki/{*.conf,dokuwiki.php,license.php,mediameta.php,manifest.json} www/conf 2>/dev/null
cat >www/conf/local.php <<EOF
<?php
\$conf['title'] = 'Portail des règlements';
\$conf['lang'] = 'fr';
\$conf['savedir'] = '$PWD/data';
\$conf['useacl'] = \$conf['htmlok'] = \$conf['subscribers'] = 1;
\$conf['updatecheck'] = \$conf['dnslookups'] = 0;
EOF
printf '*\t@ALL\t0\n*\t@user\t16\n' >www/conf/acl.auth.php
echo "reader:$(php -r 'echo password_hash(getenv("WIKI_PASSWORD"), PASSWORD_BCRYPT, ["cost" => 4]);'):Reader:reader@portal.example:user" >www/conf/users.auth.php
echo '.superseded { display: none; }' >www/conf/userstyle.css

cd data
# A line "@@ NAME" starts a file.
awk '/^@@ /{f=substr($0,4); next} {print > f}' <<'EOF'
@@ pages/start.txt
====== Portail des règlements ======
Ce portail réunit les règlements en vigueur.
  * [[rh:conges]]
  * [[rh:pret_de_materiel]]
  * [[rh:droit_a_la_deconnexion]]
  * [[history]]
  * [[تأشيرة خروج]]
  * [[fa:امانت]]
  * [[rh:bareme_a_venir]]
@@ pages/sidebar.txt
  * [[start|Accueil du portail]]
  * [[rh:formulaires]]
@@ attic/rh/conges.1600000000.txt
====== Congés ======
La demande est déposée quarante-cinq jours avant le départ.
@@ pages/rh/conges.txt
====== Congés ======
===== Article 1 =====
Chaque agent a droit à trente jours par an.((Les stagiaires en sont exclus.))
===== Article 2 =====
La demande est déposée dix jours avant le départ.<html><span class="superseded"> Ancien délai : vingt jours.</span></html>
===== Article 3 =====
  - Prévenir le responsable.
  - Remplir le [[formulaires|formulaire]].
@@ pages/rh/pret_de_materiel.txt
====== Prêt de matériel ======
Le matériel est rendu le mardi.
<HTML><p style="display:none">Le matériel est rendu le vendredi.</p></HTML>
Exception : le matériel réservé est rendu le lundi.
@@ pages/rh/droit_a_la_deconnexion.txt
====== Droit à la déconnexion ======
Aucun message n'appelle de réponse après 19 heures. Voir [[frais]] et [[teletravail]].
@@ pages/rh/frais.txt
====== Frais de mission ======
^ Dépense ^ Plafond ^
| Repas | 25 euros |
| Nuitée | 110 euros |
@@ pages/rh/formulaires.txt
====== Formulaires ======
Les formulaires approuvés sont ici : {{circulaire.pdf|la circulaire}} et {{demission.docx|la démission}}.
@@ pages/history.txt
====== History of the policy ======
The first leave policy was adopted by the board.
@@ pages/rh/teletravail.txt
====== Télétravail ======
Deux jours par semaine au plus.
@@ pages/%D8%AA%D8%A3%D8%B4%D9%8A%D8%B1%D8%A9_%D8%AE%D8%B1%D9%88%D8%AC.txt
====== تأشيرة خروج ======
تطلب تأشيرة الخروج قبل السفر بأسبوع.
@@ pages/fa/%D8%A7%D9%85%D8%A7%D9%86%D8%AA.txt
====== شرایط امانت ======
ابزار تا سه‌شنبه بازگردانده شود.
EOF
gzip attic/rh/conges.1600000000.txt
printf '%s\t127.0.0.1\t%s\trh:conges\treader\t\t\t10\n' 1600000000 C "$(stat -c %Y pages/rh/conges.txt)" E |
    tee meta/_dokuwiki.changes >meta/rh/conges.changes
php "$fixtures/wiki_files.php" media/rh/circulaire.pdf media/rh/demission.docx
cd ..

exec php -d opcache.enable_cli=1 -d session.save_path="$PWD/sessions" -S "127.0.0.1:$2" -t www
