package Driver::Idioms;

use v5.26;
use warnings;

# What a plug-in replaces, if its binding departs from the spec's forms.

# By form: from the arguments and what a call gave in list context, to the result that the spec declares.
our %AS_IN_SPEC;

# An override's arguments in the spec's form.
sub gathered {
    my ( $member, $instance, @arguments ) = @_;
    return ( $instance, @arguments ) if !$member->{variadic};
    my @leading = splice @arguments, 0, scalar @{ $member->{leading} // [] };
    return ( $instance, @leading, \@arguments );
}

# The binding decodes all text.
sub is_bytes { my ($string) = @_; return !utf8::is_utf8($string) }

# An argument of a callback in the spec's form.
sub plain { my ($value) = @_; return $value }

1;
