live=
while read -r token group; do
    if [ -n "$group" ]; then
        live="$live $token:$group"
    else
        kept=
        for entry in $live; do
            [ "${entry%:*}" = "$token" ] || kept="$kept $entry"
        done
        live=$kept
    fi
done
for entry in $live; do
    kill -9 "-${entry#*:}"
done
