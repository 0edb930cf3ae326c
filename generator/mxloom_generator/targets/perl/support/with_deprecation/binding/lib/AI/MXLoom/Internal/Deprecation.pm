package AI::MXLoom::Internal::Deprecation;

use v5.26;
use warnings;

use AI::MXLoom::Internal::Spec;

# It is on by default, as Perl's own deprecations are, and `no warnings 'deprecated'` turns it off.
sub warn_of {
    my ($key) = @_;
    my $message = $AI::MXLoom::Internal::Spec::DEPRECATED{$key} or return;
    my $level = 0;
    $level++ while ( ( caller $level )[0] // q{} ) =~ /\AAI::MXLoom(?:::|\z)/;
    my ( $file, $line, $enabled ) = ( caller $level )[ 1, 2, 9 ];
    warn "$message at $file line $line.\n" if !defined $enabled || vec $enabled, $warnings::Offsets{deprecated}, 1;
    return;
}

1;
