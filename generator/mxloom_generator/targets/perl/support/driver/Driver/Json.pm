package Driver::Json;

use v5.26;
use warnings;
no warnings 'recursion';

# Reads the suite's messages. JSON::PP, which goes character by character, would take a third of a run.

use JSON::PP ();

my $GENERAL = JSON::PP->new->utf8->allow_nonref;
my %WORDS   = ( null => undef, true => JSON::PP::true, false => JSON::PP::false );

sub decode {
    local $_ = shift;
    return _value();
}

sub _value {
    /\G[\s,:]*/gc;
    if (/\G"([ !#-\[\]-~]*)"/gc) { return "$1" }
    if (/\G\{/gc) {
        my %members;
        until (/\G\s*\}/gc) {
            my $name = _value();
            $members{$name} = _value();
        }
        return \%members;
    }
    if (/\G\[/gc) {
        my @items;
        push @items, scalar _value() until /\G\s*\]/gc;
        return \@items;
    }
    if (/\G(-?[0-9]+)/gc)             { return 0 + $1 }
    if (/\G(null|true|false)/gc)      { return $WORDS{$1} }
    if (/\G("(?:[^"\\]++|\\.)*+")/gc) { my $quoted = $1; return $GENERAL->decode($quoted) }
    die 'no JSON value at byte ' . ( pos() // 0 ) . "\n";
}

1;
