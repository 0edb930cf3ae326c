package AI::MXLoom::Idioms::Arguments;

use v5.26;
use warnings;

use List::Util qw(any pairkeys pairs);

use AI::MXLoom::Error;
use AI::MXLoom::Internal::Call;
use AI::MXLoom::Internal::Encode;
use AI::MXLoom::Internal::Signature;
use AI::MXLoom::OrderedHash;

use constant REQUIRED => \'required';

my $AROUND = \%AI::MXLoom::Internal::Call::AROUND;

# The arguments of a subroutine that the spec does not describe, by name. The first `$positional` of
# the parameters, which are pairs of name and default, may be given by position.
sub named {
    my ( $callee, $positional, $parameters, @arguments ) = @_;
    my %known = @{$parameters};
    my %given;
    @arguments = %{ $arguments[0] } if @arguments == 1 && ref $arguments[0] eq 'HASH';
    for my $name ( ( pairkeys @{$parameters} )[ 0 .. $positional - 1 ] ) {
        last if !@arguments || @arguments % 2 == 0 && !ref $arguments[0] && exists $known{ $arguments[0] // q{} };
        $given{$name} = shift @arguments;
    }
    @arguments = %{ $arguments[0] } if @arguments == 1 && ref $arguments[0] eq 'HASH';
    _refuse( $callee, "too many arguments; it takes $positional by position" ) if @arguments % 2;
    for ( pairs @arguments ) {
        my ( $name, $value ) = @{$_};
        exists $known{$name} or _refuse( $callee, "there is no argument '$name'; it takes " . join q{, }, pairkeys @{$parameters} );
        $given{$name} = $value;
    }
    for my $name ( pairkeys @{$parameters} ) {
        $given{$name} //= $known{$name};
        _refuse( $callee, "the argument '$name' is missing" ) if ref $given{$name} eq 'SCALAR' && $given{$name} == REQUIRED;
    }
    return %given;
}

# Removes a pair from the arguments, and returns its value.
sub take {
    my ( $arguments, $name ) = @_;
    for ( my $at = $#{$arguments} - 1 ; $at >= 0 && !ref $arguments->[$at] ; $at -= 2 ) {
        return ( splice @{$arguments}, $at, 2 )[1] if ( $arguments->[$at] // q{} ) eq $name;
    }
    return;
}

sub _refuse {
    my ( $callee, $cause ) = @_;
    return AI::MXLoom::Error->throw( type => "$callee: $cause" );
}

$AI::MXLoom::Internal::Encode::CONVERTER{'Hash::Ordered'} = sub {
    tie my %hash, 'AI::MXLoom::OrderedHash', $_[0]->as_list;
    return \%hash;
};

$AI::MXLoom::Internal::Signature::ON_UNKNOWN = sub {
    my ( $signature, $given, $unknown ) = @_;
    my $further = $signature->{keywords} && ref $unknown->{kwargs} eq 'HASH' && delete $unknown->{kwargs};
    @{$unknown}{ keys %{$further} } = values %{$further} if $further;
    return if !$signature->{named}{attr};
    for my $name ( grep { /\A(?:__\w+__|lr_mult|wd_mult|ctx_group|force_mirroring|mirror_stage)\z/ } keys %{$unknown} ) {
        $given->{attr} = { %{ $given->{attr} // {} }, $name => delete $unknown->{$name} };
    }
    return;
};

$AROUND->{"nd.$_"} = sub {
    my ( $next, @arguments ) = @_;
    my $out = take( \@arguments, 'out' );
    return $out ? $next->(@arguments)->copyto($out) : $next->(@arguments);
  }
  for qw(zeros ones full);

# All contexts share one generator.
$AROUND->{'random.seed'} = sub {
    my ( $next, @arguments ) = @_;
    take( \@arguments, 'ctx' );
    return $next->(@arguments);
};

# Programs give one hash to whichever optimizer their user chose. Only a momentum of 0 loses nothing.
$AROUND->{"BaseModule.$_"} = sub {
    my ( $next, undef, @arguments ) = @_;
    my ($settings) = take( \@arguments, 'optimizer_params' ) or return $next->(@arguments);
    my $optimizer = take( [@arguments], 'optimizer' ) // 'sgd';
    if ( ref $settings eq 'HASH' && !ref $optimizer && $optimizer =~ /\A(?:ada|ftml|ftrl|nadam|rmsprop)/i && !$settings->{momentum} ) {
        $settings = { %{$settings} };
        delete $settings->{momentum};
    }
    return $next->( @arguments, optimizer_params => $settings );
  }
  for qw(fit init_optimizer);

$AROUND->{'Executor.reshape'} = sub {
    my ( $next, undef, @arguments ) = @_;
    return $next->( @arguments > 1 && ref $arguments[0] eq 'HASH' ? 'shapes' : (), @arguments );
};

# A metric's name may be followed by its constructor's arguments by position.
$AROUND->{'metric.create'} = sub {
    my ( $next, @arguments ) = @_;
    AI::MXLoom::Confidence::register_name() if any { defined && !ref && /confidence/i } map { ref eq 'ARRAY' ? @{$_} : $_ } @arguments;
    my ( $name, $first ) = @arguments;
    return $next->(@arguments) if ref $name || ( $name // q{} ) eq 'metric';
    return $next->(@arguments) if !( ref $first eq 'ARRAY' || AI::MXLoom::Internal::Types::is_number($first) );
    my $class = lc $name eq 'confidence' ? 'AI::MXLoom::Confidence' : ref $next->($name);
    return $class->new( @arguments[ 1 .. $#arguments ] );
};

1;

__END__

=head1 NAME

AI::MXLoom::Idioms::Arguments - further forms of arguments

=head1 DESCRIPTION

=over

=item * A L<Hash::Ordered> stands for a hash, in its order.

=item * An operator on symbols takes C<lr_mult>, C<wd_mult>, C<ctx_group> and names such as C<__layout__> as
attributes of its node.

=item * C<zeros>, C<ones> and C<full> of C<< mx->nd >> take C<out>.

=item * C<< mx->random->seed >> takes C<ctx>, and seeds every context all the same.

=item * C<optimizer_params> may have a C<momentum> of 0 for an optimizer that has none, such as Adam.

=item * A call that takes any further pairs, such as C<ImageIter>, also takes them as C<< kwargs => {...} >>.

=item * An executor's C<reshape> takes the shapes as a hash before its options.

=item * C<< mx->metric->create >> takes a metric's own arguments by position after its name.

=back

=cut
